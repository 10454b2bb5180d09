// Buttons, links and the like: their names and states, and which of their parts an outline keeps.

import { classOf, hasAlphanumeric, squeeze, textsIn } from "./dom.js";
import { colourName } from "./drawings.js";
import { hasDisabledClass, hasOnClass } from "./fields.js";
import { fitsOneLine, has, isWords, mark, nameByText } from "./items.js";
import { iconName, markupName } from "./names.js";
import { markedRole } from "./roles.js";

/** @typedef {import("./items.js").Item} Item */

export const CONTROLS = new Set(["button", "link", "option", "menuitem", "tab", "treeitem"]);
const MAX_LINK_LENGTH = 80;

/** Where `link` leads, without the part that it shares with its page. @param {HTMLAnchorElement} link */
function linkAddress(link) {
  if (!/^(https?|mailto|file):/.test(link.href) || link.getAttribute("href") === "#") return undefined;
  const page = location.href.replace(/#.*/, "");
  const origin = link.origin === location.origin ? location.origin : "";
  const address = link.href.slice((link.href.startsWith(`${page}#`) ? page : origin).length);
  return address.length > MAX_LINK_LENGTH ? `${address.slice(0, MAX_LINK_LENGTH)}…` : address;
}

/** What a control's name leaves unsaid. @param {Element} element @param {Item} item */
function controlNote(element, item) {
  if (element instanceof HTMLAnchorElement && linkAddress(element)) return linkAddress(element);
  if (item.role === "menuitem" && has(item, "COLLAPSED")) {
    const hidden = [...element.querySelectorAll("[role=menuitem]")].map((one) => squeeze(one.textContent));
    return hidden.length ? `holds: ${hidden.join(" | ")}` : undefined;
  }
  if (item.name && !hasAlphanumeric(item.name))
    return (item.name.length === 1 && /[<>«»‹›+-]/.test(item.name) ? "" : markupName(element)) || undefined;
  const isBlank =
    !element.childElementCount && !squeeze(element.textContent) && element.localName !== "input";
  return (isBlank && colourName(getComputedStyle(element).backgroundColor)) || undefined;
}

/** @param {Element} element @param {Item} item @param {boolean} isMarked */
function nameControl(element, item, isMarked) {
  if (element instanceof HTMLInputElement) item.name ||= element.value || element.alt || element.type;
  if (element instanceof HTMLOptionElement) item.name = squeeze(element.label);
  const first = item.children?.[0];
  nameByText(item);
  // An icon before the name only repeats it. One further on in a row may be a button of its own.
  const isRow = !isMarked && item.children?.some(isWords);
  item.children = item.children?.filter(
    (part) => part.role !== "image" || (part !== first && (part.note || (isRow && part.name))),
  );
  // A sign such as × says less than a title does.
  if (!hasAlphanumeric(item.name))
    item.name = squeeze(element.getAttribute("title")) || item.name || iconName(element);
}

/** @param {Element} element @param {Item} item */
function looksSelected(element, item) {
  if (element instanceof HTMLOptionElement) return element.selected;
  // The active option is only the one under the pointer.
  if (item.role === "option") return /selected|checked/.test(classOf(element));
  // An enabled switch is on, but an enabled button can merely be pressed.
  return hasOnClass(element) && !/(^|\s)enabled($|\s)/.test(classOf(element));
}

/** Completes the item of a control from its content, and returns the items that stand for it. @param {Element} element @param {Item} item @returns {Item[]} */
export function finishControl(element, item) {
  const [parts, isMarked] = [item.children ?? [], markedRole(element) !== ""];
  const fields = parts.filter((part) => has(part, "CHECKABLE") || part.value !== undefined);
  const upload = fields.find((field) => has(field, "TAKES_FILES"));
  if (upload) return [{ ...upload, name: textsIn(element)[0] ?? upload.name, box: item.box }];
  // What only looks clickable around one control is that control's drawn box.
  const isWrapper =
    parts.length === 1
      ? !isWords(parts[0]) && parts[0].role !== "image"
      : fields.length === 1 && parts.length === 2;
  if (isWrapper && (!isMarked || parts[0].role === item.role)) return parts;
  if (!isMarked && parts.length > 1 && parts.every((part) => CONTROLS.has(part.role))) return parts;

  nameControl(element, item, isMarked);
  item.note = controlNote(element, item);
  const isChecked = element.ariaChecked ?? element.ariaPressed;
  mark(item, "CHECKABLE", !!isChecked);
  mark(item, "CHECKED", isChecked === "true");
  mark(item, "SELECTED", !isChecked && looksSelected(element, item));
  mark(item, "DISABLED", hasDisabledClass(element));
  // A pager may disable a link by the item that it is alone in.
  mark(item, "DISABLED", element.matches("li.disabled > :only-child"));
  mark(item, "EXPANDER", element.localName === "summary");
  const kept = item.children ?? [];
  if (item.role === "menuitem" || item.role === "treeitem") for (const part of kept) part.level = undefined;
  else mark(item, "ONE_LINE", kept.length > 0 && fitsOneLine(kept));
  if (!isMarked && item.role === "button" && kept.length > 2) item.role = "listitem";
  return [item];
}

/** Whether `element` only looks clickable because each of its children is. @param {Element} element @param {Item[]} parts */
export function isRowOfButtons(element, parts) {
  const [words, children] = [parts.filter(isWords), [...element.children]];
  const isAlike = (/** @type {Element} */ child) =>
    child.localName === children[0].localName &&
    child.childElementCount === children[0].childElementCount &&
    child.childElementCount > 0;
  const isLevel = (/** @type {Item} */ text) =>
    text.box?.[1] === words[0].box?.[1] && /^\p{L}[\p{L} ]{1,15}$/u.test(text.name);
  return (
    words.length > 1 && words.length === children.length && children.every(isAlike) && words.every(isLevel)
  );
}
