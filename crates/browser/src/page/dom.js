// The page as it is drawn: its elements through shadow roots and slots, their boxes, and their visible text.

/** @typedef {{ x: number, y: number, right: number, bottom: number }} Box */

/** @type {WeakMap<Node, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
const registry = new FinalizationRegistry((/** @type {number} */ id) => hasGone(id) && elements.delete(id));
let lastId = 0;

/** A number that stays with `element` for as long as it lives. @param {Element} element */
export function idOf(element) {
  let id = ids.get(element);
  if (!id) {
    id = ++lastId;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    registry.register(element, id);
  }
  return id;
}

/** @param {number} id */
export function hasGone(id) {
  return !elements.get(id)?.deref()?.isConnected;
}

/** Gives the element that has `id` a new number, and returns that. @param {number} id */
export function renewId(id) {
  const element = elementOf(String(id));
  ids.delete(element);
  elements.delete(id);
  return idOf(element);
}

/** Gives the number `old` to the element that has `id`. @param {number} old @param {number} id */
export function passId(old, id) {
  const [element, replaced] = [elementOf(String(id)), elements.get(old)?.deref()];
  if (replaced) ids.delete(replaced);
  ids.set(element, old);
  elements.set(old, new WeakRef(element));
  registry.register(element, old);
}

/** The element of a key such as `12`, or of `12.3`, which is a text in it. @param {string} key */
export function elementOf(key) {
  const element = elements.get(Number.parseInt(key, 10))?.deref();
  if (!element?.isConnected) throw new Error("gone");
  return element;
}

/** The nodes that are drawn inside `element`. @param {Element} element @returns {ArrayLike<Node> & Iterable<Node>} */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  return (element.shadowRoot ?? element).childNodes;
}

/** The element that `element` is drawn in. @param {Element} element */
export function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** `element` and its ancestors, the nearest first. @param {Element} element */
export function ancestry(element, most = Number.POSITIVE_INFINITY) {
  const all = [];
  for (let at = /** @type {Element | null} */ (element); at && all.length < most; at = parentOf(at))
    all.push(at);
  return all;
}

/** The innermost element with the keyboard focus. */
export function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** The innermost element that a click at a point would reach. @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/** The part that two boxes share. @param {Box} one @param {Box} other @returns {Box | null} */
export function overlap(one, other) {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return right - x >= 1 && bottom - y >= 1 ? { x, y, right, bottom } : null;
}

/** @returns {Box} */
export function viewport() {
  return { x: 0, y: 0, right: innerWidth, bottom: innerHeight };
}

/** @param {Element} element */
export function classOf(element) {
  return element.getAttribute("class") ?? "";
}

/** @param {string | null | undefined} text */
export function squeeze(text) {
  // Icon fonts draw their pictures as characters for private use.
  return (text ?? "")
    .replace(/[\u200b\ufeff\ue000-\uf8ff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Whether `text` has a letter or a digit, and is more than signs. @param {string} text */
export function hasAlphanumeric(text) {
  return /[\p{L}\p{N}]/u.test(text);
}

/** The properties that every element is asked for. Each reading of a computed style is slow. @param {Element} element */
export function styleOf(element) {
  const all = getComputedStyle(element);
  const { display } = all;
  if (display === "none") return { all, display, position: "", overflow: "", visibility: "", cursor: "" };
  return {
    all,
    display,
    position: all.position,
    overflow: all.overflowY,
    visibility: all.visibility,
    cursor: all.cursor,
  };
}

/** @typedef {ReturnType<typeof styleOf>} Style */

/** Whether `element` cuts off what reaches beyond it. @param {Element} element @param {Style} style */
export function clips(element, style) {
  if (style.overflow === "visible" || style.display === "inline" || style.display === "contents")
    return false;
  return element !== document.documentElement && element !== document.body;
}

/** Whether a person sees nothing of `element` or its content. @param {Element} element @param {Style} style */
export function isHidden(element, style) {
  if (style.display === "none" || element.getAttribute("hidden") === "until-found") return true;
  const isClear = style.all.opacity === "0";
  const isFixed = style.position === "fixed";
  if (!isClear && !isFixed && !clips(element, style)) return false;
  const box = element.getBoundingClientRect();
  if (clips(element, style) && (box.width <= 1 || box.height <= 1)) return true;
  // A drawer waits beyond the window's edge.
  if (isFixed && box.width && box.height && !overlap(box, viewport())) return true;
  // A row's buttons may be clear until the pointer comes, and still take a click.
  const ROW_HEIGHT = 48;
  const isFadingIn = () => element.getAnimations().length > 0 || /-enter\b/.test(classOf(element));
  return isClear && (style.all.pointerEvents === "none" || box.height > ROW_HEIGHT) && !isFadingIn();
}

/**
 * The pieces of text that show in `element`, less those in the parts that `skips`.
 * @param {Element} element @param {(part: Element) => boolean} [skips] @returns {string[]}
 */
export function textsIn(element, skips) {
  const pieces = [""];
  /** @param {Element} parent */
  const visit = (parent) => {
    const style = styleOf(parent);
    if (isHidden(parent, style) || parent.matches("select,textarea,svg,style,script")) return;
    const isBlock = style.display !== "inline" && style.display !== "contents";
    if (isBlock) pieces.push("");
    for (const child of childrenOf(parent)) {
      if (child instanceof Text && style.visibility === "visible") pieces[pieces.length - 1] += child.data;
      else if (child instanceof Element && !skips?.(child)) visit(child);
    }
    if (isBlock) pieces.push("");
  };
  visit(element);
  return pieces.map(squeeze).filter(Boolean);
}

/** The part of the window in which `element` can show. @param {Element} element */
export function clipAround(element) {
  /** @type {Box | null} */
  let clip = viewport();
  let position = getComputedStyle(element).position;
  for (const outer of ancestry(element).slice(1)) {
    if (!clip || position === "fixed") break;
    const style = styleOf(outer);
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    if (clips(outer, style)) clip = overlap(clip, outer.getBoundingClientRect());
  }
  return clip;
}
