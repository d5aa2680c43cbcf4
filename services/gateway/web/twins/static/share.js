// Shares the page's address: through the device's own sheet, else the clipboard, else as text to copy.
const link = document.getElementById("link");

document.getElementById("share")?.addEventListener("click", async () => {
  if (navigator.share) {
    const refusal = await navigator.share({ title: document.title, url: location.href }).catch((error) => error);
    if (!refusal || refusal.name === "AbortError") return;
  }
  const [note, field] = link.children;
  link.hidden = false;
  field.value = location.href;
  field.select();
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  note.textContent = copied ? "The link is copied" : "Copy this link";
});
