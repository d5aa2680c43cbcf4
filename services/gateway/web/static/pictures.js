// Gathers photos from the file picker, drops and pastes into the form's one file input.
const [FEWEST, MOST] = [3, 7];
const byId = (id) => document.getElementById(id);
const input = byId("pictures");
let photos = [];

function thumbnail(photo) {
  const item = byId("thumbnail").content.firstElementChild.cloneNode(true);
  const [image, name, remove] = item.children;
  image.src = photo.url;
  image.onerror = () => image.remove(); // Few browsers draw HEIC; the name behind it shows instead.
  name.textContent = photo.file.name;
  remove.ariaLabel = `Remove ${photo.file.name}`;
  remove.onclick = () => {
    URL.revokeObjectURL(photo.url);
    photos = photos.filter((other) => other !== photo);
    item.remove();
    update();
  };
  return item;
}

function update() {
  const files = new DataTransfer();
  photos.forEach((photo) => files.items.add(photo.file));
  input.files = files.files;
  const count = photos.length;
  byId("send").disabled = count < FEWEST || count > MOST;
  byId("count").textContent =
    count === 0 ? "" :
    count < FEWEST ? `Add ${FEWEST - count} more.` :
    count > MOST ? `Remove ${count - MOST} to get down to ${MOST}.` :
    `${count} photos`;
}

function add(files) {
  const before = photos.length;
  for (const file of [...files]) {
    const same = ({ file: other }) => ["name", "size", "lastModified"].every((key) => other[key] === file[key]);
    if (photos.some(same)) continue;
    photos.push({ file, url: URL.createObjectURL(file) });
    byId("chosen").append(thumbnail(photos.at(-1)));
  }
  update();
  if (photos.length > before && !byId("send").disabled) input.form.requestSubmit();
}

input.addEventListener("change", () => add(input.files));
input.addEventListener("cancel", update);
document.addEventListener("paste", (event) => add(event.clipboardData.files));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  byId("drop").classList.add("over");
});
document.addEventListener("dragleave", () => byId("drop").classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  byId("drop").classList.remove("over");
  add(event.dataTransfer.files);
});
document.addEventListener("htmx:sendError", () => {
  byId("results").replaceChildren(byId("offline").content.cloneNode(true));
});
