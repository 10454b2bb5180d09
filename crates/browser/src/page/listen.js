// Reports what the user does on the page, for the recorder.

import { hasGone } from "./dom.js";
import { flatten } from "./items.js";
import { coverOf } from "./requests.js";
import { tell } from "./watch.js";

let isListening = false;
/** @type {import("./items.js").Item[]} */
let lastRead = [];

/** @param {import("./items.js").Item} page */
export function rememberItems(page) {
  if (isListening) lastRead = flatten([page]);
}

/** The keys of the items that lie at a point under something else, as those under an open list do. @param {number} x @param {number} y */
function coveredAt(x, y) {
  const isThere = (/** @type {number[]} */ [left, top, width, height]) =>
    x >= left && x < left + width && y >= top && y < top + height;
  const there = lastRead.filter(({ key, box }) => box && isThere(box) && !hasGone(Number.parseInt(key, 10)));
  return there.map((item) => item.key).filter((key) => coverOf(key, x, y) !== null);
}

/** @param {Event} event @param {object} [more] */
function report(event, more) {
  if (!event.isTrusted) return;
  const { type, button, clientX, clientY, ctrlKey, shiftKey, altKey, metaKey } = /** @type {MouseEvent} */ (
    event
  );
  const modifiers = Object.entries({ ctrl: ctrlKey, shift: shiftKey, alt: altKey, super: metaKey });
  const held = modifiers.filter(([, isDown]) => isDown).map(([name]) => name);
  const covered = type === "pointerdown" ? coveredAt(clientX, clientY) : [];
  tell({ input: { type, button, covered, x: Math.round(clientX), y: Math.round(clientY), held, ...more } });
}

export function listen() {
  if (isListening) return;
  isListening = true;
  for (const type of ["pointerdown", "pointermove", "pointerup", "dragend"])
    addEventListener(type, report, true);
  addEventListener("wheel", (event) => report(event, { key: event.deltaY > 0 ? "down" : "up" }), true);
  addEventListener("keydown", (event) => event.isComposing || report(event, { key: event.key }), true);
  // An input method gives its text with no key of its own.
  addEventListener("compositionend", (event) => tell({ input: { type: "text", key: event.data } }), true);
}
