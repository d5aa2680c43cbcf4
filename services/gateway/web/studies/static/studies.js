document.addEventListener("input", ({ target }) => {
  if (target.type === "range") target.parentNode.querySelector(".number").textContent = target.value;
});

// Each group of photos is a new page, so the keyboard starts at its scale, where a digit rates it.
const scale = document.querySelector("[data-scale]");
scale?.focus({ preventScroll: true });
scale?.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  [...scale.children].find((button) => button.value === event.key)?.click();
});
