/** Finding and filling the parts of the page. */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @param {string} id */
export const canvas = (id) => /** @type {HTMLCanvasElement} */ (element(id));

/** @param {string} id @param {string | number} text */
export function say(id, text) {
  element(id).textContent = String(text);
}

/** @param {string} tag @param {...(Node | string)} contents */
export function make(tag, ...contents) {
  const made = document.createElement(tag);
  made.append(...contents);
  return made;
}
