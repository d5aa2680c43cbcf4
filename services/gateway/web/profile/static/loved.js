// Moves a ticked place out of the search results, so that the next search leaves it be.
const [search, matches, picked] = ["loved-search", "matches", "picked"].map((id) => document.getElementById(id));

matches.addEventListener("change", ({ target }) => {
  [...picked.querySelectorAll("input")].find((box) => box.value === target.value)?.closest("label").remove();
  picked.prepend(target.closest("label"));
  matches.replaceChildren();
  search.value = "";
  search.focus();
});

search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !search.value) return;
  event.preventDefault();
  matches.querySelector("input")?.click();
});
