// Ties keys to what items stand for, and not to their elements: a page may replace an element with a like one, or reuse
// one for another record.

import { elementOf, hasAlphanumeric, hasGone, passId, renewId } from "./dom.js";
import { flatten } from "./items.js";

/** @typedef {import("./items.js").Item} Item */

/** Fewer replaced items are news, such as a message that is shown again, and no redraw. */
const MIN_REDRAWN = 8;
const ROWS = new Set(["row", "listitem"]);

/** The key of each item of the last read, by what identifies it. @type {Map<string, string | null>} */
let lastKeys = new Map();

/** @param {Item} item @returns {string} */
function wordsIn(item) {
  const isWords =
    ["statictext", "cell", "heading", "link", "listitem", "checkbox"].includes(item.role) &&
    hasAlphanumeric(item.name);
  return (isWords ? item.name : "") + (item.children ?? []).map(wordsIn).join("|");
}

/**
 * Describes each item by its role, its name and the words of its row, or else the words before it. Items that share a
 * description have no key there, so that a ref never passes to another row's control.
 * @param {Item[]} items @param {string} row @param {Map<string, string | null>} keys
 */
function describe(items, row, keys) {
  let before = "";
  const counts = new Map();
  for (const item of items.filter((one) => one.role !== "alert" && one.role !== "status")) {
    const own = ROWS.has(item.role) ? wordsIn(item) : "";
    // A sign such as a star changes with its control's state.
    const name = hasAlphanumeric(item.name) ? item.name : "";
    const kind = `${item.role} ${name}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const description = `${row || (own || item.role === "statictext" ? "" : before)}\n${kind}\n${own || (row ? counts.get(kind) : "")}`;
    keys.set(description, keys.has(description) ? null : item.key);
    describe(item.children ?? [], own || (row && description), keys);
    if (["statictext", "heading", "checkbox"].includes(item.role)) before = item.name;
  }
  return keys;
}

/** @param {Item[]} items @param {Map<number, number>} oldIds */
function rename(items, oldIds) {
  for (const item of items) {
    item.key = item.key.replace(/^\d+/, (id) => String(oldIds.get(Number(id)) ?? id));
    rename(item.children ?? [], oldIds);
  }
}

/** Gives each of `items` that has replaced a like one the key of that. @param {Item[]} items */
export function keepKeys(items) {
  const keys = describe(items, "", new Map());
  const idIn = (/** @type {string | null | undefined} */ key) => Number.parseInt(key ?? "", 10);
  const [known, taken] = [new Set([...lastKeys.values()].map(idIn)), new Set()];
  /** @type {Map<number, number>} */
  const oldIds = new Map();
  for (const [description, key] of keys) {
    const [id, old] = [idIn(key), idIn(lastKeys.get(description))];
    if (id && old && !known.has(id) && !oldIds.has(id) && !taken.has(old) && hasGone(old)) {
      oldIds.set(id, old);
      taken.add(old);
    }
  }
  const isRedrawn = oldIds.size >= MIN_REDRAWN;
  if (isRedrawn) {
    for (const [id, old] of oldIds) passId(old, id);
    rename(items, oldIds);
  }
  lastKeys = isRedrawn ? describe(items, "", new Map()) : keys;
}

/** The words of each part of a row, when it was last read. @type {WeakMap<Element, string[]>} */
const rowWords = new WeakMap();

/** Gives new keys to each row among `items` that now shows another record, and to all that is in it. @param {Item[]} items */
export function renewReusedRows(items) {
  const rows = flatten(items).filter((item) => ROWS.has(item.role));
  const readings = rows.map((row) => {
    const element = elementOf(row.key);
    const now = [row.name, ...(row.children ?? []).map(wordsIn)];
    const old = rowWords.get(element) ?? now;
    rowWords.set(element, now);
    return {
      row,
      old,
      now,
      changed: now.map((_, at) => at).filter((at) => old[at] && now[at] && old[at] !== now[at]),
    };
  });
  const changing = readings.filter(({ changed }) => changed.length);
  // One changed cell is an edit, unless it is the first, or has words and other rows have changed too.
  const reused = changing.filter(
    ({ old, changed }) =>
      changed.length > 1 ||
      changed[0] === old.findIndex(Boolean) ||
      (changing.length > 1 && /\p{L}/u.test(old[changed[0]])),
  );
  const keys = flatten(reused.map(({ row }) => row)).map((item) => Number.parseInt(item.key, 10));
  if (keys.length) rename(items, new Map([...new Set(keys)].map((id) => [id, renewId(id)])));
}
