// The functions that Deskhand calls. They run in a world of their own, which the page's scripts cannot reach.

import { shown } from "./boxes.js";
import { elementOf, viewport } from "./dom.js";
import { has } from "./items.js";
import { listen, rememberItems } from "./listen.js";
import { readItem, readPage } from "./read.js";
import {
  chooseOption,
  coverOf,
  giveFocus,
  isScripted,
  leave,
  locateFrame,
  prepareTyping,
  reveal,
  scrollList,
  setValue,
  takesSeveralFiles,
} from "./requests.js";
import { readRows } from "./scrolling.js";
import { selectionIn, selectText } from "./selection.js";
import { announceNextChange, settle, startWatching, stateOfPage } from "./watch.js";

/** The last reading of what shows, and the state of the page then. @type {{ reading: object, fields: Element[], state: string } | undefined} */
let last;

const functions = {
  /** @param {import("./read.js").Scope & { mayReuse: boolean }} scope */
  readPage(scope) {
    announceNextChange();
    if (scope.mayReuse && last && last.state === stateOfPage(last.fields)) return last.reading;
    const { fields, ...read } = readPage(scope);
    const reading = { ...read, title: document.title };
    rememberItems(read.page);
    // A toast may be in one reading only.
    const isLasting =
      !scope.whole && !scope.options && !scope.ids && !read.page.children.some((item) => has(item, "TOAST"));
    last = isLasting ? { reading, fields, state: stateOfPage(fields) } : undefined;
    return reading;
  },
  /** @param {string} key */
  selection(key) {
    const { box, ...selection } = selectionIn(key);
    return { ...selection, box: shown(box, viewport()) };
  },
  selectText,
  readItem,
  readRows,
  coverOf,
  locateFrame,
  settle,
  reveal,
  giveFocus,
  leave,
  prepareTyping,
  isScripted,
  chooseOption,
  setValue,
  takesSeveralFiles,
  scrollList,
  listen,
};

Object.assign(globalThis, {
  elementOf,
  /** Passing one string is much faster than passing a value. @param {keyof typeof functions} name @param {unknown[]} parameters */
  async callDeskhand(name, parameters) {
    const result = await Reflect.apply(functions[name], undefined, parameters);
    const json = JSON.stringify(result ?? null);
    // Half of a surrogate pair is no text to Rust.
    return json.includes("\\ud")
      ? JSON.stringify(result, (_, value) => (typeof value === "string" ? value.toWellFormed() : value))
      : json;
  },
});
startWatching();
