// Reviewing. A card stays where it is once decided, and new ones come only at the end.

import { ask } from "./daemon.js";
import { openSheet, say, send, sheet, submit } from "./forms.js";

/** More cards are fetched while fewer than this many lie ahead. */
const ahead = 15;
const list = document.getElementById("cards");
const bulk = document.getElementById("bulk");
/** @type {HTMLElement | undefined} */
let current;
/** @type {HTMLElement | undefined} */
let editing;
/** @type {HTMLElement[]} */
const undoable = [];
let filling = false;

/**
 * @template {Element} [T=HTMLElement]
 * @param {Element | null | undefined} within
 * @param {string} selector
 * @returns {T[]}
 */
const all = (within, selector) => /** @type {T[]} */ ([...(within?.querySelectorAll(selector) ?? [])]);
const undecided = () => all(list, ".card:not(.settled)");
const selected = () => all(list, ".card:not(.settled):has(.pick :checked)");

/**
 * @param {HTMLElement | undefined} card
 * @param {string} key
 */
const control = (card, key) => all(card, `[data-key~="${key}"]`).at(0);

/** @param {HTMLElement | undefined} card */
function makeCurrent(card, show = false) {
  current?.classList.remove("current");
  current = card;
  card?.classList.add("current");
  if (show) {
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: card.offsetHeight > innerHeight * 0.8 ? "start" : "nearest" });
  }
}

/** Returns the undecided cards after the current one, or before it with the nearest first. */
function beyond(back = false) {
  const side = back ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  const cards = undecided().filter((card) => !current || current.compareDocumentPosition(card) & side);
  return back ? cards.reverse() : cards;
}

/** Fetches more cards, if the reader is near the end. */
export async function fill() {
  if (!list || filling || (beyond().length >= ahead && list.getBoundingClientRect().bottom > 2 * innerHeight)) return;
  filling = true;
  const fields = new URLSearchParams({ pack: list.dataset.pack ?? "" });
  for (const card of all(list, ".card:not([data-done])")) fields.append("shown", card.dataset.id ?? "");
  const had = list.childElementCount;
  list.insertAdjacentHTML("beforeend", (await ask("inbox", fields)).html ?? "");
  for (const card of [...list.children].slice(had)) card.classList.add("arrived");
  filling = false;
  if (list.childElementCount > had) void fill();
}

/**
 * @param {HTMLElement} card
 * @param {import("./daemon.js").Outcome} outcome
 */
function settle(card, outcome) {
  card.classList.add("settled");
  card.classList.toggle("stale", Boolean(outcome.stale));
  card.dataset.done = "";
  all(card, "output")[0].textContent = outcome.say ?? outcome.error ?? "";
  all(card, ".verdict [name=id]")[0].setAttribute("value", outcome.undo ?? "");
  all(card, ".verdict button")[0].hidden = !outcome.undo;
  if (outcome.undo) undoable.push(card);
  showSelection();
  void fill();
}

/**
 * @param {HTMLElement} card
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function decide(card, form, button) {
  if (form.ariaBusy) return;
  const edits = button?.dataset.sheet !== undefined;
  card.classList.toggle("settled", !edits);
  const outcome = await send(form, button);
  if (outcome.error && !outcome.stale) {
    card.classList.remove("settled");
    say(outcome.error);
  } else if (outcome.html) {
    editing = card;
    openSheet(outcome.html);
  } else {
    settle(card, outcome);
  }
}

/**
 * @param {HTMLElement} card
 * @param {HTMLFormElement} form
 */
async function undo(card, form) {
  if (form.ariaBusy) return;
  delete card.dataset.done; // or it could come a second time, at the end
  const outcome = await send(form, null);
  if (!outcome.html) {
    card.dataset.done = "";
    return say(outcome.error ?? "");
  }
  card.insertAdjacentHTML("afterend", outcome.html);
  makeCurrent(/** @type {HTMLElement} */ (card.nextElementSibling), true);
  card.remove();
}

/**
 * Handles a form of the inbox's, and reports whether it was one.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
export function submitted(form, button) {
  const card = /** @type {HTMLElement | null} */ (form.closest("#cards .card"));
  if (card) {
    void (form.matches(".verdict") ? undo(card, form) : decide(card, form, button));
  } else if (list && sheet.contains(form)) {
    void submit(form, button).then((outcome) => {
      if (!outcome || !editing) return;
      sheet.close();
      settle(editing, outcome);
      makeCurrent(beyond().at(0), true);
    });
  }
  return Boolean(card || (list && sheet.contains(form)));
}

function showSelection() {
  if (!bulk) return;
  const cards = selected();
  bulk.hidden = cards.length === 0;
  all(bulk, "#selected")[0].textContent = String(cards.length);
  for (const button of all(bulk, "[data-all]")) button.hidden = !cards.some((card) => control(card, button.dataset.all ?? "")?.matches(":not([data-sheet])"));
}

/** @param {(card: HTMLElement) => boolean} wanted */
function select(wanted) {
  for (const card of undecided()) /** @type {HTMLInputElement} */ (all(card, ".pick input")[0]).checked = wanted(card);
  showSelection();
}

const selectClean = () => select((card) => !card.querySelector(".warnings, .other"));

/** @param {string} key */
function pressOnSelected(key) {
  for (const card of selected()) {
    const button = control(card, key);
    if (button?.matches("button:not([data-sheet])")) button.click();
  }
}

/**
 * Handles a key, and reports whether it was the inbox's.
 * @param {KeyboardEvent} event
 */
export function pressed({ key, repeat }) {
  if (!list) return false;
  if (key === "j" || key === "k") makeCurrent(beyond(key === "k").at(0) ?? current, true);
  else if (repeat) return false; // a held key would decide on what nobody has read
  else if (key === "*") selectClean();
  else if (key === "Escape") select(() => false);
  else if (key === "x") all(current, ".pick input").at(0)?.click();
  else if (key === "u") control(undoable.findLast((card) => card.isConnected), key)?.click();
  else if (key === "o") control(current, key)?.click();
  else if (!["a", "s", "e", "r"].includes(key)) return false;
  else if (selected().length > 0) pressOnSelected(key);
  else if (!current || current.matches(".settled") || !inSight(current)) makeCurrent(undecided().find(inSight) ?? undecided().at(0), true);
  else {
    control(current, key)?.click();
    if (current.matches(".settled")) makeCurrent(beyond().at(0) ?? current, true);
  }
  return true;
}

/** @param {HTMLElement} card */
function inSight(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

if (list) {
  makeCurrent(undecided().at(0));
  list.addEventListener("change", showSelection);
  list.addEventListener("pointerdown", ({ target }) => makeCurrent(undecided().find((card) => card.contains(/** @type {Node} */ (target))) ?? current));
  document.getElementById("select-all")?.addEventListener("click", selectClean);
  document.getElementById("select-none")?.addEventListener("click", () => select(() => false));
  for (const button of all(bulk, "[data-all]")) button.addEventListener("click", () => pressOnSelected(button.dataset.all ?? ""));
}
