// Between choosing pictures and ranking them. The study also asks how often a picture was moved.
const form = document.getElementById("photos");
const { next, back, send, reranks } = form.elements;
const list = document.getElementById("chosen");

function show(step) {
  form.classList.toggle("unranked", step === "choosing");
  Sortable.get(list).option("disabled", step === "choosing");
  form.querySelector(`div.${step}`).focus();
}

Sortable.get(list).option("disabled", true);
next.addEventListener("click", () => show("ranking"));
back.addEventListener("click", () => show("choosing"));
list.addEventListener("update", () => reranks.value++);
new MutationObserver(() => (next.disabled = send.disabled)).observe(send, { attributeFilter: ["disabled"] });
