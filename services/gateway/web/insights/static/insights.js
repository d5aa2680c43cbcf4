// The topic map is a list of tabs: a click or an arrow key shows a topic's panel.
function choose(tab) {
  for (const other of tab.parentNode.querySelectorAll("[role=tab]")) {
    other.setAttribute("aria-selected", other === tab);
    other.tabIndex = other === tab ? 0 : -1;
    document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
  }
  tab.focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const tab = target.closest("[role=tab]") ?? document.getElementById(target.closest("[data-topic]")?.dataset.topic);
  if (tab) choose(tab);
  const example = target.closest("[data-example]");
  if (example) {
    example.form.querySelector("input, textarea").value = example.dataset.example;
    example.form.requestSubmit();
  }
});

document.addEventListener("keydown", (event) => {
  if (!event.target.matches("[role=tab]") || event.altKey || event.metaKey) return;
  const tabs = [...event.target.parentNode.querySelectorAll("[role=tab]")];
  const at = tabs.indexOf(event.target);
  const to = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  choose(tabs.at(to % tabs.length));
});
