// Watches the page: tells Deskhand when it changes, waits until it is still, and notes toasts that may go unread.

import { ancestry, classOf, idOf } from "./dom.js";
import { growing, isToast, toastText } from "./roles.js";

/** How long a page may keep changing before it is read anyway, in milliseconds. */
const MAX_WAIT = 500;
/** An animation that lasts longer is part of the page, and no transition between two of its states. */
const MAX_TRANSITION = 700;
/** How long a frame is waited for, in milliseconds, since a hidden page draws none. */
const FRAME_TIME = 50;
const MAX_UNREAD_TOASTS = 10;
const TRANSITION_CLASS = /-(enter|leave|appear)(-(from|to|active|start|prepare))?($|\s)/;

let [changes, isAnnounced, isRestless, title] = [0, false, false, ""];
/** How many events there have been after which styles alone may show other things. */
let sideEvents = 0;
/** @type {import("./items.js").Item[]} */
let unreadToasts = [];
/** The elements that have got a class for a transition. @type {Set<Element>} */
const marked = new Set();
/** @type {WeakSet<Node>} */
const observed = new WeakSet();
/** @type {{ scroller: Element, height: number } | undefined} */
let lastScroll;

/** Sends `message` to Deskhand. @param {object} message */
export function tell(message) {
  /** @type {{ tellDeskhand?: (json: string) => void }} */ (globalThis).tellDeskhand?.(
    JSON.stringify(message),
  );
}

function tellPage() {
  title = document.title;
  tell({ page: { title, width: innerWidth, height: innerHeight } });
}

function noteChange() {
  changes++;
  if (!isAnnounced || title !== document.title) tellPage();
  isAnnounced = true;
}

/** A text that differs after anything that may change an outline. A script sets a field's value with no event. @param {Element[]} fields */
export function stateOfPage(fields) {
  const values = /** @type {HTMLInputElement[]} */ (fields).map((field) => [field.value, field.checked]);
  const { scrollWidth, scrollHeight } = document.documentElement;
  const isMoving = document
    .getAnimations()
    .some((animation) => animation.playState === "running" && isOfPlace(animation));
  return JSON.stringify([
    changes,
    sideEvents,
    innerWidth,
    innerHeight,
    scrollWidth,
    scrollHeight,
    values,
    isMoving && performance.now(),
  ]);
}

/** Has the next change announced, as it must be after a read. */
export function announceNextChange() {
  isAnnounced = false;
}

/** @param {Element} element */
function noteToasts(element) {
  const likely =
    "[role=alert],[role=status],[class*=toast i],[class*=snackbar i],[class*=message],[class*=notification]";
  const candidates = [
    element.closest(likely),
    ...(element.childElementCount < 8 ? element.querySelectorAll(likely) : []),
  ];
  const inner = candidates.slice(0, 6).find((one) => one && isToast(one));
  const toast = inner && ancestry(inner, 4).findLast(isToast);
  const name = toast && toastText(toast);
  if (!toast || !name) return;
  const key = String(idOf(toast));
  const others = unreadToasts.filter((old) => old.key !== key).slice(1 - MAX_UNREAD_TOASTS);
  unreadToasts = [...others, { key, role: "alert", name, states: ["TOAST"] }];
}

/** The toasts that have appeared since the last call. */
export function takeUnreadToasts() {
  return unreadToasts.splice(0);
}

const observer = new MutationObserver((records) => {
  noteChange();
  const added = records.flatMap((record) => [...record.addedNodes].slice(0, 4)).slice(0, 12);
  const parents = added.map((node) => (node instanceof Element ? node : node.parentElement));
  for (const { target, attributeName } of records) {
    if (attributeName === "class" && target instanceof Element && TRANSITION_CLASS.test(classOf(target)))
      marked.add(target);
  }
  // Measuring a page that is still being parsed would slow it down.
  if (document.readyState !== "loading")
    for (const element of new Set(parents)) if (element?.isConnected) noteToasts(element);
  if (lastScroll && added.length && lastScroll.scroller.scrollHeight > lastScroll.height + 100)
    growing.add(lastScroll.scroller);
});

/** Watches a document or a shadow root. @param {Node} root */
export function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export function startWatching() {
  observe(document);
  for (const type of ["input", "change", "focusin", "focusout"]) addEventListener(type, noteChange, true);
  for (const type of ["resize", "DOMContentLoaded"]) addEventListener(type, tellPage);
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (lastScroll = undefined), true);
  for (const type of ["pointerover", "pointerout", "load", "toggle", "hashchange", "animationend"])
    addEventListener(type, () => sideEvents++, true);
  const onScroll = (/** @type {Event} */ { target }) => {
    const scroller = target instanceof Element ? target : document.documentElement;
    const isNearEnd = scroller.scrollHeight - scroller.scrollTop < scroller.clientHeight * 2;
    lastScroll =
      isNearEnd && scroller.scrollTop > 0 ? { scroller, height: scroller.scrollHeight } : undefined;
    noteChange();
  };
  addEventListener("scroll", onScroll, true);
  tellPage();
}

/** Whether `animation` may move, show or hide things. @param {Animation} animation */
function isOfPlace(animation) {
  return (
    !(animation instanceof CSSTransition) ||
    !/color|shadow|background|border|fill|stroke|outline/.test(animation.transitionProperty)
  );
}

/** @param {Animation} animation */
function isLong(animation) {
  return Number(animation.effect?.getComputedTiming().endTime) > MAX_TRANSITION;
}

/** Ends the short transitions at once, as if they had run. Returns whether there were any that move or show things. */
function finishTransitions() {
  const short = document
    .getAnimations()
    .filter((animation) => animation.playState === "running" && !isLong(animation));
  const matters = short.some(isOfPlace);
  if (matters) for (const animation of short) animation.finish();
  return matters;
}

/** @returns {Promise<void>} */
export function nextFrame() {
  return new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, FRAME_TIME);
  });
}

/** Whether a framework has marked an element for a transition, which it starts and ends in later frames. */
function isTransitionDue() {
  for (const element of marked)
    if (
      !element.isConnected ||
      !TRANSITION_CLASS.test(classOf(element)) ||
      element.getAnimations().some(isLong)
    )
      marked.delete(element);
  return marked.size > 0;
}

/**
 * Waits until the page has not changed for a frame. Typed text shows at once, and so needs no frame unless it
 * starts more. @param {boolean} awaitsFrame
 */
export async function settle(awaitsFrame) {
  const end = performance.now() + (isRestless ? FRAME_TIME : MAX_WAIT);
  for (let isFirst = true; ; isFirst = false) {
    const before = changes;
    const wasMoving = finishTransitions() || isTransitionDue();
    await (isFirst && !awaitsFrame && !wasMoving ? new Promise((done) => setTimeout(done)) : nextFrame());
    isRestless = changes !== before || wasMoving;
    if (!isRestless || performance.now() > end) return marked.clear();
  }
}
