// The roles of elements that are no fields, from their markup and else from how they look.

import { ancestry, classOf, overlap, textsIn, viewport } from "./dom.js";

/** @param {Record<string, string>} groups Each of our roles, with the words that stand for it. */
function table(groups) {
  return new Map(
    Object.entries(groups).flatMap(([role, words]) => words.split(" ").map((word) => [word, role])),
  );
}

const ARIA_ROLES = table({
  button: "button",
  link: "link",
  heading: "heading",
  image: "img image",
  option: "option",
  menuitem: "menuitem menuitemcheckbox menuitemradio",
  tab: "tab",
  tablist: "tablist",
  tree: "tree",
  treeitem: "treeitem",
  list: "listbox",
  table: "table grid treegrid",
  row: "row",
  cell: "cell gridcell rowheader",
  columnheader: "columnheader",
  dialog: "dialog alertdialog",
  alert: "alert",
  status: "status",
  progressbar: "progressbar",
  toolbar: "toolbar",
  group: "group radiogroup navigation region form search",
});
const TAG_ROLES = table({
  button: "button input summary",
  heading: "h1 h2 h3 h4 h5 h6",
  image: "img",
  list: "select",
  option: "option",
  table: "table",
  row: "tr",
  cell: "td",
  columnheader: "th",
  dialog: "dialog",
  progressbar: "progress meter",
  group: "fieldset nav",
  canvas: "canvas",
  webarea: "iframe frame",
});
const TOAST_CLASS =
  /toast|snackbar|notification($|\s|-notice)|(el|ant|ivu|arco|layui)-(message|layer-msg)($|\s|-notice)/i;
const MAX_TOAST_LENGTH = 400;

/** The role that the markup of `element` gives it, or else nothing. @param {Element} element */
export function markedRole(element) {
  if (element.getAttribute("role") === "presentation") return "";
  const role = ARIA_ROLES.get(element.getAttribute("role") ?? "") ?? TAG_ROLES.get(element.localName);
  if (role === "columnheader" && element.nextElementSibling?.localName === "td") return "cell";
  if (role) return role;
  const classes = classOf(element);
  if (element.localName === "a" && element.hasAttribute("href")) return "link";
  if (/(radio|checkbox)-group($|\s)|range-editor|picker-range($|\s)/.test(classes)) return "group";
  return /(error|invalid)(-(message|msg|text|feedback))?($|\s)/.test(classes) && !element.children.length
    ? "alert"
    : "";
}

/** Whether the markup of `element` says that it takes a click. @param {Element} element */
export function isClickable(element) {
  return element.matches("[onclick],[draggable=true],button,a[title],[aria-current],[tabindex='0']:empty");
}

/** The role of an element that only looks as if it took a click. @param {Element} element */
export function clickableRole(element) {
  const classes = classOf(element);
  if (/(^|[\s_-])option($|\s)/.test(classes)) return "option";
  return element.localName === "a" || /link($|\s)/.test(classes) ? "link" : "button";
}

/** Whether `element` is a message that floats over the page for a moment. @param {Element} element */
export function isToast(element) {
  const role = element.getAttribute("role");
  const isMarked = role === "alert" || role === "status" || TOAST_CLASS.test(classOf(element));
  const holdsToasts = () =>
    [...element.children].some((child) => /toast($|\s)|-notice($|\s)/.test(classOf(child)));
  if (!isMarked || holdsToasts() || (element.textContent ?? "").length > MAX_TOAST_LENGTH) return false;
  const floats = ancestry(element, 4).find((outer) => getComputedStyle(outer).position === "fixed");
  return (
    !!floats && !element.querySelector("input,select,textarea") && floats.clientHeight < innerHeight * 0.9
  );
}

/** What `toast` says, without the words of its buttons and links. @param {Element} toast */
export function toastText(toast) {
  return textsIn(toast, (part) => part.matches("button,a")).join(" ");
}

/** Whether `element` lies over the whole window, as the backdrop of a dialog does. @param {Element} element @param {import("./dom.js").Style} style */
export function isBackdrop(element, style) {
  const box = style.position === "fixed" && overlap(element.getBoundingClientRect(), viewport());
  const isWhole = box && box.right - box.x >= innerWidth * 0.95 && box.bottom - box.y >= innerHeight * 0.95;
  return (
    !!isWhole && style.all.pointerEvents !== "none" && /^rgba\(.*, 0\.\d+\)$/.test(style.all.backgroundColor)
  );
}

/** Whether `scroller` builds its rows only as they come near. @param {Element} scroller */
export function isVirtual(scroller) {
  if (scroller.scrollHeight < scroller.clientHeight + 8 || scroller.clientHeight < 40) return false;
  if (scroller.matches("[role=feed],[class*=infinite],[class*=virtual]") || growing.has(scroller))
    return true;
  // Such a list is mostly empty space, which keeps its scroll bar right.
  let holder = scroller;
  for (let depth = 0; depth < 4 && holder.children.length <= 2; depth++) {
    const inner = [...holder.children].sort(
      (one, other) => other.childElementCount - one.childElementCount,
    )[0];
    if (!inner) return false;
    holder = inner;
  }
  const MAX_BUILT_ROWS = 200;
  const rows =
    holder.children.length <= MAX_BUILT_ROWS ? [...holder.children].filter((row) => row.textContent) : [];
  const boxes = rows.map((row) => row.getBoundingClientRect()).filter((box) => box.height);
  const span = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.y));
  const isAlike = rows.length > 2 && rows.every((row) => row.localName === rows[0].localName);
  return isAlike && span >= scroller.clientHeight * 0.8 && span < scroller.scrollHeight * 0.6;
}

/** The scrollers that have been seen to load more as they were scrolled. @type {WeakSet<Element>} */
export const growing = new WeakSet();
