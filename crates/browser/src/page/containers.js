// Cells, rows, groups and dialogs: their names, and whether an outline needs them at all.

import { ancestry, classOf, squeeze, styleOf } from "./dom.js";
import { hasDisabledClass, hasOnClass } from "./fields.js";
import { fitsOneLine, flatten, has, isWords, mark, nameByText } from "./items.js";
import { bareLabel, nearbyLabel } from "./names.js";
import { isBackdrop } from "./roles.js";

/** @typedef {import("./items.js").Item} Item */

const FIELD_ROLES = new Set(["textfield", "combobox", "incrementor", "slider"]);
export const MAX_ROW_PARTS = 16;

/** Names a cell, a heading or a message by its words. @param {Item} item */
function finishText(item) {
  const parts = item.children ?? [];
  const words = parts.filter(isWords);
  if (item.role !== "cell" && parts.length && !words.length && parts.some((part) => part.role !== "image")) {
    if (item.role !== "columnheader") return parts;
  }
  if (parts.every((part) => isWords(part) || (item.role !== "cell" && part.role === "image"))) {
    item.name = words.map((part) => part.name).join(" ") || item.name;
    item.children = undefined;
  } else {
    item.name = "";
    nameByText(item);
  }
  return [item];
}

/** Adds what a calendar says of a day only by its class. @param {Element} element @param {Item} item */
function finishCell(element, item) {
  const classes = classOf(element);
  if (classes) {
    mark(item, "SELECTED", hasOnClass(element));
    if (/(^|[\s-])(prev|next|other)-month/.test(classes)) item.note = "other month";
    mark(item, "DISABLED", hasDisabledClass(element));
  }
  return finishText(item);
}

/** @param {Element} element @param {Item} item */
function finishGroup(element, item) {
  const parts = item.children ?? [];
  const isOfFields =
    element.localName === "select" || parts.some((part) => has(part, "CHECKABLE") || has(part, "PICKER"));
  const legend = squeeze(element.querySelector(":scope > legend")?.textContent);
  item.name =
    bareLabel(legend || (isOfFields && nearbyLabel(element)) || item.name) ||
    (element.localName === "nav" ? "navigation" : "");
  mark(item, "MULTISELECT", element.matches("select[multiple]"));
  const isOwnLabel = parts.length === 1 && parts[0].name === item.name && !isWords(parts[0]);
  if (item.role === "group" && (!item.name || isOwnLabel)) return parts;
  // A range's two fields go by their placeholders, and the label is the range's.
  const ends = parts.filter((part) => has(part, "PICKER"));
  if (ends.length === 2 && ends[0].name === item.name) ends[0].name = ends[0].placeholder ?? "";
  return [item];
}

/** Whether a backdrop keeps the pointer from the page around `dialog`. @param {Element} dialog */
function isBehindBackdrop(dialog) {
  const corner = document.elementsFromPoint(2, innerHeight / 2).slice(0, 3);
  const around = ancestry(dialog, 4);
  return (
    corner.some((one) => isBackdrop(one, styleOf(one))) &&
    corner.some((one) => around.includes(one) || one.parentElement === dialog.parentElement) &&
    around.some((one) => getComputedStyle(one).position === "fixed")
  );
}

/** @param {Element} element @param {Item} item */
function finishDialog(element, item) {
  item.name ||= flatten(item.children ?? []).find(isWords)?.name ?? "";
  mark(item, "MODAL", element.matches(":modal,[aria-modal=true]") || isBehindBackdrop(element));
  return item.children?.length ? [item] : [];
}

/** Completes the item of anything but a control, and returns the items that stand for it. @param {Element} element @param {Item} item @returns {Item[]} */
export function finishContainer(element, item) {
  switch (item.role) {
    case "cell":
      return finishCell(element, item);
    case "columnheader":
    case "heading":
    case "alert":
    case "status":
      return finishText(item);
    case "group":
    case "list":
      return finishGroup(element, item);
    case "dialog":
      return finishDialog(element, item);
    case "row":
      item.name = "";
      mark(
        item,
        "ONE_LINE",
        item.children?.every((cell) => !cell.children || fitsOneLine([cell])),
      );
      return [item];
    case "table":
      item.name ||= squeeze(element.querySelector(":scope > caption")?.textContent);
      return [item];
    case "webarea":
      item.name ||= squeeze(element.getAttribute("title"));
      return [item];
    case "progressbar":
      item.value = element.ariaValueNow ?? element.getAttribute("value") ?? undefined;
      return [item];
    default:
      return [item];
  }
}

/** Whether `element` is one of a run of like elements, and holds `parts` as a row of a list does. @param {Element} element @param {Item[]} parts */
export function isRowOf(element, parts) {
  const kindOf = (/** @type {Element | null} */ one) => (one?.localName === "li" ? "li" : one?.classList[0]);
  const kind = kindOf(element);
  if (
    !kind ||
    ![element.nextElementSibling, element.previousElementSibling].some((other) => kindOf(other) === kind)
  )
    return false;
  // Links in a paragraph are no row, and nor is a list within an item.
  if (element.matches("p,[role=tabpanel]") || element.querySelector("p > a, p > span, :scope > ul"))
    return false;
  const isForm = flatten(parts).some((part) => FIELD_ROLES.has(part.role) || part.role === "alert");
  const hasWords = parts.some(
    (part) => (isWords(part) || part.role === "checkbox") && /\p{L}/u.test(part.name),
  );
  return (
    hasWords && !isForm && fitsOneLine(parts) && parts.filter((part) => part.role === "listitem").length < 3
  );
}
