// Forms are sent from here, so one that fails stays as it was typed.

import { ask } from "./daemon.js";

export const sheet = /** @type {HTMLDialogElement} */ (document.getElementById("sheet"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
let toastTimer = 0;

/** @param {string} words */
export function say(words) {
  toast.textContent = words;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 6000);
}

/**
 * Sends a form as one of its buttons would.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
export async function send(form, button) {
  const fields = new FormData(form, button);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams([...fields].map(([name, value]) => [name, String(value)]));
  form.ariaBusy = "true";
  const outcome = await ask(button?.getAttribute("formaction") ?? form.action, body);
  form.ariaBusy = null;
  return outcome;
}

/**
 * Sends a form, and shows in place a fault or a further step.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Promise<import("./daemon.js").Outcome | null>} the outcome, if the act is done
 */
export async function submit(form, button) {
  if (form.ariaBusy || (button?.dataset.confirm && !confirm(button.dataset.confirm))) return null;
  const outcome = await send(form, button);
  const more = form.querySelector(".more");
  form.querySelector(".fault")?.remove();
  if (outcome.error) {
    const fault = Object.assign(document.createElement("p"), { className: "fault", role: "alert", textContent: outcome.error });
    form.append(fault);
    fault.scrollIntoView({ block: "nearest" });
  } else if (outcome.html && more) {
    more.innerHTML = outcome.html;
    more.scrollIntoView({ block: "nearest" });
  } else if (outcome.html) {
    openSheet(outcome.html);
  } else {
    return outcome;
  }
  return null;
}

/** @param {string} html */
export function openSheet(html) {
  sheet.innerHTML = html;
  sheet.showModal();
}

/**
 * Shows the page that follows an act.
 * @param {import("./daemon.js").Outcome} outcome
 */
export function proceed(outcome) {
  sessionStorage.setItem("say", outcome.say ?? "");
  if (outcome.go) location.assign(outcome.go);
  else location.reload();
}

say(sessionStorage.getItem("say") ?? "");
sessionStorage.removeItem("say");
