// Keeps the figure beside each slider up to date while it moves.
document.addEventListener("input", ({ target }) => {
  const figure = target.closest(".slider")?.querySelector(".number");
  if (figure) figure.textContent = target.value;
});
