// What every page does: show that it is waiting, show failures, and keep the keyboard's place.
const toasts = document.getElementById("toasts");
const waiting = new Set();
let toastTimer;

function toast(content) {
  toasts.replaceChildren(content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toasts.replaceChildren(), 10_000);
}

// A failure shows in place of a part that was loading, else in its form's [data-problems], else as a toast.
function showProblem(source, content) {
  const slot = source.matches("[data-lazy]") ? source : source.closest("form")?.querySelector("[data-problems]");
  if (!slot) return toast(content);
  slot.hidden = false;
  slot.replaceChildren(content);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
});

document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  const slot = elt.closest("form")?.querySelector("[data-problems]");
  if (slot) slot.hidden = true;
  if (elt.getAttribute("hx-trigger")?.includes("every")) return; // Polling is nobody's wait.
  waiting.add(xhr);
  document.body.classList.add("busy");
  xhr.addEventListener("loadend", () => {
    waiting.delete(xhr);
    document.body.classList.toggle("busy", waiting.size > 0);
  });
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { xhr, requestConfig } = detail;
  if (xhr.getResponseHeader("X-Problem")) {
    detail.shouldSwap = false;
    showProblem(requestConfig.elt, document.createRange().createContextualFragment(xhr.responseText));
  } else if (xhr.status >= 400 && xhr.status !== 422) {
    detail.shouldSwap = false; // A proxy's own error page.
    showFailure(requestConfig.elt, xhr.status === 413 ? "too-large" : "offline");
  }
});

function showFailure(source, template) {
  showProblem(source, document.getElementById(template).content.cloneNode(true));
}
document.addEventListener("htmx:sendError", ({ detail }) => showFailure(detail.elt, "offline"));

// If a swap takes the focused element away, the focus goes to what came in its place.
// It also goes to an answer that arrives elsewhere on the page, marked [data-arrival].
let hadFocus = false;
document.addEventListener("htmx:beforeSwap", () => (hadFocus = document.activeElement !== document.body));
document.addEventListener("htmx:afterSwap", ({ target }) => {
  const arrival = target.querySelector("[data-arrival]");
  if (!arrival && (!hadFocus || document.activeElement !== document.body || !target.isConnected)) return;
  const heir = arrival ?? target.querySelector("[data-focus]") ?? target;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
});

// On a phone, the current tab may lie beyond the edge.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 2;
}

document.addEventListener("submit", (event) => event.defaultPrevented || document.body.classList.add("busy"));
addEventListener("pageshow", () => document.body.classList.toggle("busy", waiting.size > 0));
toasts.addEventListener("click", () => toasts.replaceChildren());
