// Scrolls through a table or a list that builds its rows on demand.

import { hasRoomAfter, partsOf, readBuilt, scrollerOf, sourceOf, viewOf } from "./tables.js";
import { nextFrame } from "./watch.js";

/** @typedef {import("./tables.js").Source} Source */
/** @typedef {ReturnType<typeof readBuilt>} Run */

/** How much of a list stays built above the last known row, in pixels, so that two readings can be joined. */
const SCROLL_MARGIN = 64;
/** How long one call goes on scrolling while the page draws no frame, in milliseconds. */
const MAX_READ_AHEAD = 300;
/** The turns of the microtask queue in which a framework such as Vue redraws. */
const REDRAW_TURNS = 8;

/**
 * The list that is being scrolled through. The item by which it was named may have gone meanwhile. `aheadOf` is the
 * offset that the last call has read far beyond, and `isSlow` says that this list must not be read ahead.
 * @type {{ key: string, source: Source, aheadOf?: number, isSlow?: boolean } | undefined}
 */
let scrolled;

/** Scrolls to `top`, and lets a list that redraws at once do so. Returns whether it has moved. @param {Element} scroller @param {number} top */
async function jump(scroller, top) {
  const start = scroller.scrollTop;
  scroller.scrollTo({ top, behavior: "instant" });
  if (scroller.scrollTop === start) return false;
  // The browser's own event comes only with the next frame.
  (scroller === document.scrollingElement ? document : scroller).dispatchEvent(new Event("scroll"));
  for (let turn = 0; turn < REDRAW_TURNS; turn++) await null;
  return true;
}

/** Scrolls to `top`, and gives the list the time to build its rows there. @param {Source} source @param {Element} scroller @param {number} top */
async function scrollRows({ holder }, scroller, top) {
  const before = holder.textContent;
  if (!(await jump(scroller, top))) return { hasMoved: false, isImmediate: false };
  const atOnce = holder.textContent;
  await new Promise((done) => setTimeout(done));
  if (holder.textContent === before) await nextFrame();
  return { hasMoved: true, isImmediate: atOnce !== before && atOnce === holder.textContent };
}

/**
 * The furthest position that leaves the row at the offset `from` built. Most lists keep some rows above those in view,
 * which now begin at the offset `first`. @param {Element} scroller @param {number} from @param {number} first
 */
function topFor(scroller, from, first) {
  const margin = Math.min(SCROLL_MARGIN, viewOf(scroller).height / 4);
  return Math.floor(from - Math.max(0, margin - Math.max(0, scroller.scrollTop - first)));
}

/**
 * Adds the following rows to `run`, without the frames that would take longer than the reading. It stops at the first
 * sign that the list is not ready. @param {Source} source @param {Element} scroller @param {Run} run @param {number} limit
 */
async function readAhead(source, scroller, run, limit) {
  const [rows, end] = [[...run.rows], performance.now() + MAX_READ_AHEAD];
  const isReady = () =>
    !run.isLoading && !run.closedRow && run.rows.every(([, texts]) => texts.some(Boolean));
  while (run.hasRoom && run.rows.length > 0 && isReady() && performance.now() < end) {
    const last = rows[rows.length - 1];
    await jump(scroller, topFor(scroller, last[0], run.rows[0][0]));
    const next = readBuilt(source, scroller, last[0], limit);
    const known = next.rows.findIndex(([offset]) => offset === last[0]) + 1;
    const isJoined = JSON.stringify(next.rows.slice(0, known)) === JSON.stringify(rows.slice(-known));
    if (!isJoined || known === next.rows.length) break;
    rows.push(...next.rows.slice(known));
    run = next;
  }
  return { ...run, rows };
}

/**
 * Reads the rows that the table or list `key` has built. It first scrolls to the start if `from` is "start", or on to
 * the row at the offset `from`.
 * @param {string} key @param {"start" | number | null} from @param {number} limit
 */
export async function readRows(key, from, limit) {
  if (from === null || scrolled?.key !== key) scrolled = { key, source: sourceOf(key) };
  const [list, { source }] = [scrolled, scrolled];
  const { lines } = partsOf(source);
  const scroller = lines.length ? scrollerOf(lines[lines.length >> 1].parts[0]) : undefined;
  if (scroller && from === "start") await scrollRows(source, scroller, 0);
  if (!scroller || typeof from !== "number") return readBuilt(source, scroller, from, limit);

  // The same rows are asked for again if the page had not fetched them all, so the list goes back to them.
  const goesBack = list.aheadOf === from;
  list.isSlow ||= goesBack;
  const top = topFor(scroller, from, lines[0].top - viewOf(scroller).origin);
  const { hasMoved, isImmediate } = await scrollRows(
    source,
    scroller,
    goesBack ? top : Math.max(scroller.scrollTop, top),
  );
  // Some pages load more only at their very end.
  if (!hasMoved && !hasRoomAfter(lines, scroller)) await scrollRows(source, scroller, scroller.scrollHeight);
  const run = readBuilt(source, scroller, from, limit);
  list.aheadOf = isImmediate && !list.isSlow ? from : undefined;
  return list.aheadOf === undefined ? run : readAhead(source, scroller, run, limit);
}
