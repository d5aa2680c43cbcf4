// Gathers photos from the file picker, drops and pastes, and keeps them in the traveller's order.
import { shrink } from "./shrink.js";

const [form, picker, list, drop] = ["photos", "picker", "chosen", "drop"].map((id) => document.getElementById(id));
const [FEWEST, MOST] = [3, Number(list.dataset.most)];
const photos = new WeakMap(); // By list item: the file as it came, the file to send, and a preview.
const inOrder = () => [...list.children].map((item) => photos.get(item));
let shrinking = Promise.resolve();
let sent = [];

function advice(count, ready) {
  if (count === 0) return "";
  if (count < FEWEST) return `Add ${FEWEST - count} more.`;
  if (count > MOST) return `Remove ${count - MOST} to get down to ${MOST}.`;
  return ready ? list.dataset.advice : "Getting them ready…";
}

function update(news = "") {
  const all = inOrder();
  const ready = all.every((photo) => photo.file);
  const files = new DataTransfer();
  if (ready) all.forEach((photo) => files.items.add(photo.file));
  form.elements.pictures.files = files.files;
  form.elements.send.disabled = !ready || all.length < FEWEST || all.length > MOST;
  document.getElementById("count").textContent = news || advice(all.length, ready);
}

function addOne(original) {
  const item = document.getElementById("thumbnail").content.firstElementChild.cloneNode(true);
  const [name, image, earlier, later, remove] = item.children;
  const photo = { original };
  photos.set(item, photo);
  name.textContent = original.name;
  earlier.ariaLabel = `Move ${original.name} earlier`;
  later.ariaLabel = `Move ${original.name} later`;
  remove.ariaLabel = `Remove ${original.name}`;
  list.append(item);
  // One at a time, as a phone has no room for seven full-size photos.
  shrinking = shrinking.then(async () => {
    const small = await shrink(original);
    photo.file = small ?? original;
    if (small) image.src = photo.preview = URL.createObjectURL(small);
    update();
  });
}

function add(files) {
  if (!files.length) return;
  document.querySelector("[name=way][value=photos]")?.click();
  for (const file of files) {
    const same = ({ original }) => ["name", "size", "lastModified"].every((key) => original[key] === file[key]);
    if (!inOrder().some(same)) addOne(file);
  }
  update();
}

list.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const item = button.closest("li");
  const { previousElementSibling: before, nextElementSibling: after } = item;
  if (button.dataset.action === "remove") {
    item.remove();
    ((after ?? before)?.lastElementChild ?? picker).focus();
    return update();
  }
  // The neighbour moves, so that the button keeps the focus.
  if (button.dataset.action === "earlier" && before) item.after(before);
  if (button.dataset.action === "later" && after) item.before(after);
  if (item.previousElementSibling !== before) list.dispatchEvent(new Event("update")); // As Sortable does.
  const rank = [...list.children].indexOf(item) + 1;
  update(`${photos.get(item).original.name} is number ${rank} of ${list.children.length}.`);
});
Sortable.create(list, { animation: 150, forceFallback: true, delay: 150, delayOnTouchOnly: true, filter: "button", preventOnFilter: false, onEnd: () => update() });

picker.addEventListener("change", () => {
  add([...picker.files]);
  picker.value = "";
});
document.addEventListener("paste", (event) => add(event.clipboardData.files));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  add(event.dataTransfer.files);
});

// The server keeps no picture, so those behind each factor are filled in from here.
form.addEventListener("htmx:beforeSend", () => (sent = inOrder()));
document.getElementById("results")?.addEventListener("htmx:afterSwap", () => {
  for (const spot of document.querySelectorAll("[data-photo]")) {
    const preview = sent[spot.dataset.photo]?.preview;
    if (preview) spot.replaceChildren(Object.assign(new Image(), { src: preview, alt: "" }));
  }
});
