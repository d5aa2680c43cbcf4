// A part marked data-for shows only while the form's kind or role is one that it names.
function showFitting(form) {
  const chosen = form.querySelector("[name=kind], [name=role]").value;
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(chosen);
}

// Once there is a preview it follows every change, so that what is imported is what was shown.
function renewPreview(form, changed) {
  const preview = form.querySelector("#preview");
  if (["file", "kind"].includes(changed.name)) {
    htmx.trigger(form, "htmx:abort");
    preview.replaceChildren();
  } else if (preview.children.length || form.querySelector(".htmx-request")) form.requestSubmit();
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[name=kind], [name=role]")) showFitting(target.form);
  if (target.form?.id === "import") renewPreview(target.form, target);
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const field = target.parentNode.querySelector("input");
  field.select();
  // Over plain HTTP there is no clipboard, and the selection has to do.
  const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected";
});

// The browser knows the public address; behind a proxy the server may not.
function completeLinks() {
  for (const field of document.querySelectorAll("[data-link]")) field.value = new URL(field.value, location).href;
}
document.addEventListener("htmx:afterSwap", completeLinks);
completeLinks();
for (const menu of document.querySelectorAll("[name=kind], [name=role]")) showFitting(menu.form);
const tab = document.querySelector(".tabs [aria-current]");
tab.parentNode.scrollLeft = tab.offsetLeft - tab.parentNode.clientWidth / 2;
