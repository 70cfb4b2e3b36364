// The way to the daemon, and whether it is there.

/**
 * @typedef {object} Outcome What an act came to: see the type `outcome` in Go.
 * @property {string} [say]
 * @property {string} [go]
 * @property {string} [html]
 * @property {string} [undo]
 * @property {string} [error]
 * @property {boolean} [stale]
 */

const stopped = "kith has stopped. Any kith command starts it, and this page then goes on.";
const banner = /** @type {HTMLElement} */ (document.getElementById("away"));
let riddle = { challenge: document.body.dataset.challenge, answer: document.body.dataset.answer };

/** Returns why the daemon cannot be asked, or "". */
export const away = () => banner.textContent ?? "";

/**
 * @param {string} path
 * @param {FormData | URLSearchParams} [body]
 * @returns {Promise<Response>}
 */
const post = (path, body) => fetch(path, { method: "POST", body });

/**
 * @param {string} path
 * @param {FormData | URLSearchParams} body
 * @returns {Promise<Outcome>}
 */
export async function ask(path, body) {
  if (away()) return { error: away() };
  try {
    return await (await post(path, body)).json();
  } catch {
    return { error: "kith did not answer. Look at whether this was done before you try again." };
  }
}

/**
 * Calls heard about once a second, with the number of items that wait.
 * @param {(waiting: number) => void} heard
 */
export async function watch(heard) {
  let trouble = stopped;
  try {
    // Another program may have taken the port, so this request carries no secret.
    const proof = await fetch(`/alive/${riddle.challenge}`, { credentials: "omit", referrerPolicy: "no-referrer" });
    if ((await proof.text()) === riddle.answer) {
      const pulse = await (await post("pulse")).json();
      trouble = pulse.error ?? "";
      if (!trouble) {
        riddle = pulse;
        heard(pulse.waiting);
      }
    }
  } catch {
    // The banner says so.
  }
  if (away() !== trouble) banner.textContent = trouble;
  setTimeout(watch, 1000, heard);
}
