// The names by which a person would call a page's controls.

import { ancestry, classOf, hasAlphanumeric, squeeze, textsIn } from "./dom.js";

export const FIELDS =
  "input:not([type=hidden]),select,textarea,[contenteditable=''],[contenteditable=true]," +
  "[role=combobox],[role=switch],[role=slider],[role=textbox],[role=checkbox],[role=radio]";
const MAX_LABEL_LENGTH = 80;
/** How many wrappers may lie between a field and the element that also holds its label. */
const MAX_LABEL_DEPTH = 8;

/** A label without the star and the colon that a form adds to it. @param {string} text */
export function bareLabel(text) {
  return text.replace(/^[*＊\s]+|[*＊:：\s]+$/g, "");
}

/** The name that the page's author has given to `element`. @param {Element} element */
export function givenName(element) {
  const keys = element.getAttribute("aria-labelledby");
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const texts = keys?.split(" ").map((key) => root.getElementById(key)?.textContent);
  return squeeze(texts?.join(" ")) || squeeze(element.getAttribute("aria-label"));
}

/** The text of the `label` elements that belong to `field`. @param {Element} field */
export function ownLabel(field) {
  const { labels } = /** @type {HTMLInputElement} */ (field);
  const texts = [...(labels ?? [])].map((label) => {
    // A label may also hold an avatar's initials, or a line of help.
    const pieces = textsIn(label, (part) => part.contains(field)).filter(
      (piece, _, all) => all.length === 1 || !/^[A-Z]{1,2}$/.test(piece),
    );
    const MAX_JOINED_LENGTH = 40;
    return (
      (pieces.join(" ").length > MAX_JOINED_LENGTH ? pieces[0] : pieces.join(" ")) ||
      textsIn(label)[0] ||
      squeeze(label.textContent)
    );
  });
  return bareLabel(texts.find(Boolean) ?? "");
}

/** The headings that have been looked up in this read, by table and column. @type {Map<Element | null, string[]>} */
export const knownHeaders = new Map();

/** The heading of the column that `cell` is in. Libraries put it in a table of its own. @param {Element} cell */
function columnHeader(cell) {
  const [table, index] = [cell.closest("table"), /** @type {HTMLTableCellElement} */ (cell).cellIndex];
  const known = knownHeaders.get(table) ?? [];
  knownHeaders.set(table, known);
  if (known[index] === undefined) {
    const holder = ancestry(cell, 10).find((outer) =>
      outer.querySelector("thead th, tr:first-child > th + th"),
    );
    const middle = cell.getBoundingClientRect().x + cell.clientWidth / 2;
    const headers = [...(holder?.querySelectorAll("thead th, tr:first-child > th") ?? [])];
    const header = headers.findLast(
      (one) => one.getBoundingClientRect().x <= middle && middle < one.getBoundingClientRect().right,
    );
    known[index] = header ? textsIn(header).join(" ") : "";
  }
  return known[index];
}

/** Whether `label` is to the left of `field` or just above it. @param {DOMRect} label @param {DOMRect} field */
function isBeside(label, field) {
  const isLevel = label.y < field.bottom && field.y < label.bottom;
  const MAX_GAP_ABOVE = 44;
  return (
    isLevel ||
    (label.bottom <= field.y + 4 && field.y - label.bottom <= MAX_GAP_ABOVE && label.x < field.right)
  );
}

/** The short text before `box`, which is a field as it is drawn. @param {Element} box */
export function nearbyLabel(box) {
  const place = box.getBoundingClientRect();
  const range = document.createRange();
  for (const outer of ancestry(box, MAX_LABEL_DEPTH)) {
    const header = outer.localName === "td" && columnHeader(outer);
    if (header) return header;
    for (let before = outer.previousSibling; before; before = before.previousSibling) {
      if (before instanceof Element) {
        const control = before.matches(`${FIELDS},button,a`) ? before : before.querySelector(FIELDS);
        if (control?.checkVisibility()) return "";
      }
      const texts = before instanceof Element ? textsIn(before) : before instanceof Text ? [before.data] : [];
      const text = texts.map((piece) => bareLabel(squeeze(piece))).find(hasAlphanumeric);
      if (!text) continue;
      range.selectNode(before);
      const isMarked =
        !(before instanceof Element) ||
        /[:：]\s*$/.test(texts[0]) ||
        before.matches("label,td,th,dt,[class*=label]") ||
        !!before.querySelector("label,[class*=label]");
      // A field that names itself takes only a plain label over that, and not a title or a tab that happens to be near.
      const isNeighbour =
        before instanceof Element &&
        !isMarked &&
        (!!box.getAttribute("placeholder") ||
          !!before.querySelector("a,button,[role=tab]") ||
          getComputedStyle(before).cursor === "pointer");
      const isSentence = /[.!。！]$/.test(text) || (!isMarked && text.length > MAX_LABEL_LENGTH / 2);
      const isLetter = /^\w$/.test(squeeze(texts[0]));
      const isLabel =
        !isNeighbour &&
        !isSentence &&
        !(isLetter && !isMarked) &&
        texts.length <= 3 &&
        text.length <= MAX_LABEL_LENGTH;
      return isLabel && isBeside(range.getBoundingClientRect(), place) ? text : "";
    }
  }
  return "";
}

/** The text after a checkbox or a radio button that has no label. @param {Element} box */
export function followingLabel(box) {
  for (const outer of ancestry(box, 2)) {
    for (let after = outer.nextSibling; after; after = after.nextSibling) {
      if (
        after instanceof Element &&
        (after.matches(`${FIELDS},br,td,button`) || after.querySelector("button"))
      )
        return "";
      const text =
        after instanceof Element ? textsIn(after)[0] : after instanceof Text && squeeze(after.data);
      if (text) return text.length <= MAX_LABEL_LENGTH && hasAlphanumeric(text) ? text : "";
    }
    if (outer.parentElement?.matches("td,th")) break;
  }
  return "";
}

/** Parts of a class that name a library, a size or the fact of being an icon. */
const CLASS_NOISE =
  /^(el|ant|anticon|ui|fa[srlbd]?|bi|mdi|ri|ti|glyphicon|iconfont|icons?|svg|img|btn|button|lucide|material|symbols|outlined|solid|regular|is|has|xs|sm|md|lg|small|large|primary|active|clicked|focus|hover|selected|corner|all|state|tooltip|trigger|default|link|text|only|circle|plain|css|dev|do|not|override|.*\d.*)$/i;

/** @param {string} text */
function telling(text) {
  const words = text
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word, at) => word.length > Number(!at) && !CLASS_NOISE.test(word));
  return [...new Set(words)].slice(0, 4).join(" ");
}

/** What the markup of `element` calls it. @param {Element} element */
export function markupName(element) {
  const own = [
    element.getAttribute("data-action"),
    classOf(element),
    element.getAttribute("data-testid"),
    element.id,
  ];
  return own.map((text) => telling(text ?? "")).find(Boolean) ?? "";
}

/** A name for a picture or a control with no text: its title, or else what its source says of it. @param {Element} element */
export function iconName(element) {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 6)];
  for (const part of parts) {
    const titles = ["alt", "title", "data-tooltip", "data-original-title"].map((name) =>
      part.getAttribute(name),
    );
    const title =
      givenName(part) ||
      squeeze(titles.find(Boolean)) ||
      (part.localName === "title" && squeeze(part.textContent));
    if (title) return title;
  }
  /** @param {Element} part */
  const source = (part) => {
    const link = part.localName === "use" && (part.getAttribute("href") ?? part.getAttribute("xlink:href"));
    const file = part.getAttribute("src")?.match(/([^/]{1,40})\.\w+($|\?)/)?.[1];
    const classes = classOf(part)
      .split(" ")
      .filter((name) => /icon|^(fa|bi|mdi|ri|ti|lucide)-/i.test(name));
    return telling(
      part.getAttribute("data-icon") ||
        (link ? link.replace(/.*#/, "") : "") ||
        classes.join(" ") ||
        file ||
        "",
    );
  };
  return (
    squeeze(
      ([...element.children].find((part) => part.textContent && part.checkVisibility()) ?? element)
        .textContent,
    ) ||
    parts.map(source).find(Boolean) ||
    markupName(element)
  );
}
