// What every page does: its events, its keys, and word of what waits.

import { away, watch } from "./daemon.js";
import { proceed, say, submit } from "./forms.js";
import { fill, pressed, submitted } from "./inbox.js";

/** @type {Record<string, string | undefined>} */
const shortcuts = { i: "inbox", "/": "search", n: "add", p: "packs" };

/** @param {Event} event */
const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/** @param {string} id */
const openDialog = (id) => /** @type {HTMLDialogElement} */ (document.getElementById(id)).showModal();

addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method === "post" || away()) event.preventDefault();
  if (form.method === "post" && !submitted(form, event.submitter)) {
    void submit(form, event.submitter).then((outcome) => outcome && proceed(outcome));
  }
});

// A second step was about what the form then held.
addEventListener("input", (event) => targetOf(event).closest("form")?.querySelector(".more")?.replaceChildren());

addEventListener("change", (event) => /** @type {HTMLFormElement | null} */ (targetOf(event).closest("form[data-auto]"))?.requestSubmit());

addEventListener("click", (event) => {
  if (away() && targetOf(event).closest("a")) event.preventDefault();
  const button = targetOf(event).closest("button");
  const { open, close, copy } = button?.dataset ?? {};
  if (open) openDialog(open);
  if (close !== undefined) button?.closest("dialog")?.close();
  if (copy) {
    const field = /** @type {HTMLTextAreaElement} */ (document.getElementById(copy));
    field.select();
    navigator.clipboard.writeText(field.value).then(() => say("Copied."), () => say("The link is selected. Copy it from there."));
  }
});

addEventListener("keydown", (event) => {
  const typing = targetOf(event).matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && typing) targetOf(event).closest("form")?.requestSubmit();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const path = shortcuts[event.key];
  if (path && !away()) location.assign(path);
  else if (event.key === "?") openDialog("keys");
  else if (!pressed(event)) return;
  event.preventDefault();
});

const picker = /** @type {HTMLInputElement | null} */ (document.querySelector("input[type=file]"));
if (picker) {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    picker.files = event.dataTransfer.files;
    picker.form?.requestSubmit();
  });
}

const mayNotify = () => ("Notification" in window ? Notification.permission : "denied");
const notify = /** @type {HTMLButtonElement | null} */ (document.getElementById("notify"));
if (notify) {
  const show = () => Object.assign(notify, { disabled: mayNotify() !== "default", textContent: { default: "Turn on", granted: "On", denied: "Blocked" }[mayNotify()] });
  notify.addEventListener("click", () => Notification.requestPermission().then(show));
  show();
}

const badge = /** @type {HTMLElement} */ (document.getElementById("waiting"));
const title = document.title;
void watch((waiting) => {
  const more = waiting > Number(badge.textContent);
  badge.textContent = waiting ? String(waiting) : "";
  document.title = waiting ? `(${waiting}) ${title}` : title;
  if (waiting) void fill();
  if (more && !document.hasFocus() && mayNotify() === "granted") {
    // A notification is shown on a locked screen too, so it says only how many.
    new Notification("kith", { body: waiting === 1 ? "1 item waits for you." : `${waiting} items wait for you.`, tag: "waiting" }).onclick = () => focus();
  }
});
