// Reads the texts of a table or a list, as far as it has built its rows.

import { cellsOf, headingsOf, piecesIn, textsByColumn } from "./cells.js";
import { ancestry, classOf, elementOf, parentOf, squeeze } from "./dom.js";
import { isVirtual, markedRole } from "./roles.js";

/** The elements of one row, which are several where some columns are pinned. @typedef {{ parts: Element[], top: number, bottom: number }} Line */
/** @typedef {{ holder: Element, isTable: boolean, header?: Element }} Source */

const TABLES = "table,[role=table],[role=grid],[role=treegrid]";
const TABLE_ROWS = "tr,[role=row]";
const BUSY_SIGNS = "[aria-busy=true],.el-loading-mask,.ant-spin-spinning,[class*=skeleton i]";
const NO_RECORD = /placeholder|empty|no-?(data|records|results)|loading|load-more/i;

/** @param {Element} table */
function rowsIn(table) {
  return [...table.querySelectorAll(TABLE_ROWS)].filter(
    (row) => row.parentElement?.closest(TABLES) === table,
  );
}

/** @param {Element} row */
function isHeaderRow(row) {
  if (row.parentElement?.localName === "thead") return true;
  if (row.lastElementChild?.matches("td,[role$=cell]")) return false;
  return (
    !!row.querySelector("th,[role=columnheader]") &&
    !row.querySelector("td:not([role=columnheader]),[role$=cell]")
  );
}

/** A table with its header, which may be another table just before it. @param {Element} table @returns {Source} */
function tableSource(table) {
  const isHeader = (/** @type {Element | undefined} */ one) =>
    !!one && rowsIn(one).length > 0 && rowsIn(one).every(isHeaderRow);
  const lacksHeader = (/** @type {Element | undefined} */ one) => !!one && !rowsIn(one).some(isHeaderRow);
  const frame = ancestry(table, 6).find(
    (outer) => outer !== table && outer.querySelectorAll(TABLES).length > 1,
  );
  const all = [...(frame?.querySelectorAll(TABLES) ?? [])].filter(
    (one) => one === table || !(table.contains(one) || one.contains(table)),
  );
  const [before, after] = [all[all.indexOf(table) - 1], all[all.indexOf(table) + 1]];
  const box = table.getBoundingClientRect();
  const isOver = (/** @type {Element} */ other) => {
    const { x, y, right, width } = other.getBoundingClientRect();
    return other.localName !== "table" && width > 0 && y === box.y && x < box.right && right > box.x;
  };
  if (all.some((other) => other !== table && isOver(other)))
    throw new Error("refused: the table's fixed columns are tables of their own, which cannot be joined");
  if (isHeader(table) && lacksHeader(after)) return { holder: after, isTable: true, header: table };
  return {
    holder: table,
    isTable: true,
    header: isHeader(before) && lacksHeader(table) ? before : undefined,
  };
}

/** The rows that the item `key` holds, or is one of. @param {string} key @returns {Source} */
export function sourceOf(key) {
  const named = elementOf(key);
  const element = key.includes(".") || markedRole(named) === "link" ? named.closest("li") : named;
  if (!element)
    throw new Error("refused: the target is in no table or list. Name the table itself, or one of its rows");
  if (element.matches(TABLES)) return tableSource(element);
  if (["list", "tree"].includes(markedRole(element))) return { holder: element, isTable: false };
  if (!isVirtual(element)) return { holder: parentOf(element) ?? element, isTable: false };
  const table = [...element.querySelectorAll(TABLE_ROWS)].at(-1)?.closest(TABLES);
  const isOfItem = !!table && element.contains(table) && element.querySelectorAll(TABLES).length > 2;
  if (table && !isOfItem) return tableSource(table);
  let holder = element;
  while (holder.children.length <= 2 && holder.children.length > 0)
    holder = [...holder.children].sort((one, other) => other.childElementCount - one.childElementCount)[0];
  return { holder, isTable: false };
}

/** The elements that `source` has built for its rows. @param {Source} source */
function builtRows({ holder, isTable }) {
  if (!holder.isConnected) throw new Error("gone");
  if (isTable) return rowsIn(holder).filter((row) => row.parentElement?.localName !== "tfoot");
  const marked = [...holder.querySelectorAll("option,[role=option],[role=treeitem]")];
  const isMarked = ["list", "tree"].includes(markedRole(holder)) && marked.length > 0;
  return (isMarked ? marked : [...holder.children]).filter((row) => row.textContent?.trim());
}

/** Whether `row` only says that there are no rows, or that more are coming. @param {Element} row @param {boolean} isAlone */
function isRemark(row, isAlone) {
  const cell = row.firstElementChild;
  if (!row.matches(TABLE_ROWS))
    return NO_RECORD.test(classOf(row)) && row.childElementCount < 2 && !row.nextElementSibling;
  if (row.childElementCount !== 1 || !(cell instanceof HTMLTableCellElement) || cell.colSpan < 2)
    return false;
  return isAlone || !cell.textContent?.trim() || NO_RECORD.test(`${classOf(row)} ${classOf(cell)}`);
}

/** Those of `rows` that show, from the top down. @param {Element[]} rows @returns {Line[]} */
function linesOf(rows) {
  const placed = rows.map((row) => {
    const box = row.getBoundingClientRect();
    // A row of a CSS grid has no box of its own.
    const isBoxless = !box.height && getComputedStyle(row).display === "contents";
    const { top, bottom } = (isBoxless && row.firstElementChild?.getBoundingClientRect()) || box;
    return { parts: [row], top, bottom };
  });
  const drawn = placed.filter(
    ({ parts, top, bottom }) => bottom - top > 1 && !isRemark(parts[0], rows.length === 1),
  );
  /** @type {Line[]} */
  const lines = [];
  // A list that reuses its elements moves them, and keeps their order in the document.
  for (const line of drawn.sort((one, other) => one.top - other.top)) {
    const last = lines.at(-1);
    if (last?.top === line.top && line.parts[0].role === "row") last.parts.push(...line.parts);
    else lines.push(line);
  }
  return lines;
}

/** @param {Line} line */
function cellsOfLine({ parts }) {
  return parts.flatMap(cellsOf).sort((one, other) => Number(one.ariaColIndex) - Number(other.ariaColIndex));
}

/** The nearest element around `row` that has more than it shows. @param {Element} row */
export function scrollerOf(row) {
  const scrolls = (/** @type {Element} */ outer) =>
    outer.scrollHeight > outer.clientHeight + 2 &&
    (outer === document.scrollingElement || !["visible", "clip"].includes(getComputedStyle(outer).overflowY));
  return ancestry(row).slice(1).find(scrolls);
}

/** What scrolls within an ARIA grid, if that is much longer than the rows that the grid has built. @param {Element} grid */
export function virtualPartOf(grid) {
  const rows = grid.localName === "table" ? [] : rowsIn(grid);
  const scroller = rows.length > 2 ? scrollerOf(rows[rows.length >> 1]) : undefined;
  if (!scroller || !grid.contains(scroller)) return undefined;
  const built = rows.reduce((sum, row) => sum + row.getBoundingClientRect().height, 0);
  return built > scroller.clientHeight * 0.8 && built < scroller.scrollHeight - scroller.clientHeight / 2
    ? scroller
    : undefined;
}

/** Where the content of `scroller` starts, and the height that shows of it. @param {Element | undefined} scroller */
export function viewOf(scroller) {
  if (!scroller || scroller === document.scrollingElement) return { origin: -scrollY, height: innerHeight };
  return { origin: scroller.getBoundingClientRect().top - scroller.scrollTop, height: scroller.clientHeight };
}

/** Whether the list keeps empty room after its last line, as one does for rows that it has not built. @param {Line[]} lines @param {Element} scroller */
export function hasRoomAfter(lines, scroller) {
  const [{ origin, height }, last] = [viewOf(scroller), lines[lines.length - 1]];
  const [isPage, row] = [scroller === document.scrollingElement, last.parts[0]];
  if (last.bottom - lines[0].top < height / 2) return false;
  const hasWords = (/** @type {Element} */ one) => !!one.textContent?.trim() && one.checkVisibility();
  const inside = ancestry(row).slice(1, ancestry(row).indexOf(scroller));
  // A column of a page may be stretched by a longer one beside it.
  const stop = inside.findIndex(
    (outer) =>
      !outer.matches("tbody,[role=rowgroup]") &&
      [...(outer.parentElement?.children ?? [])].some((other) => other !== outer && hasWords(other)),
  );
  const isAlone = stop < 0 && !isPage;
  const frame = inside[Math.min(stop < 0 ? inside.length - 1 : stop, 1)];
  const bottom = isAlone
    ? origin + scroller.scrollHeight
    : (frame?.getBoundingClientRect().bottom ?? last.bottom);
  return bottom - last.bottom > (isAlone ? height / 2 : height);
}

/** @param {Source} source */
export function partsOf(source) {
  const rows = builtRows(source);
  // A header may follow its rows in the document, and lie over them on the screen.
  const own = new Set(source.isTable ? rows.filter(isHeaderRow) : []);
  const firstRecord = rows.findIndex((row) => !own.has(row));
  // A `tr` of headings among the rows is the title of a group.
  for (const row of firstRecord < 0 ? [] : rows.slice(firstRecord)) if (row.closest("tbody")) own.delete(row);
  const header = linesOf(source.header ? rowsIn(source.header) : [...own]);
  return { header, lines: linesOf(rows.filter((row) => !own.has(row))) };
}

/**
 * Reads the rows that `source` has built, in the form that `rows.rs` takes. Those far above the offset `from` are left out.
 * @param {Source} source @param {Element | undefined} scroller @param {"start" | number | null} from @param {number} limit
 */
export function readBuilt(source, scroller, from, limit) {
  const { header, lines } = partsOf(source);
  const { holder, isTable } = source;
  const { origin, height } = viewOf(scroller);
  let first = typeof from === "number" ? lines.findIndex((line) => line.top - origin >= from - height) : 0;
  // A cell of an earlier row may reach into these.
  if (first < 0 || holder.querySelector("td[rowspan]:not([rowspan='1'])")) first = 0;
  const wanted = lines.length > limit ? [] : lines.slice(first);
  const texts = isTable
    ? textsByColumn(wanted.map(cellsOfLine), false)
    : wanted.map(({ parts: [item] }) =>
        item.querySelector("[role=treeitem]") ? piecesIn(item).slice(0, 1) : piecesIn(item),
      );
  const headings = headingsOf(header.map(cellsOfLine));
  if (texts.length && Number(holder.ariaColCount) > Math.max(headings.length, texts[0].length))
    throw new Error(
      "refused: the table builds its columns only as they are scrolled to. Hide some, or use a wider window",
    );
  const frames = ancestry(holder, 5).filter(
    (outer) => outer !== document.body && outer !== document.documentElement,
  );
  const signs = [...(frames.at(-1)?.querySelectorAll(BUSY_SIGNS) ?? [])];
  const isOwnSign = (/** @type {Element} */ sign) =>
    sign.checkVisibility() &&
    (holder.contains(sign) ||
      sign.contains(holder) ||
      (!/skeleton/i.test(classOf(sign)) &&
        ancestry(sign, 3)
          .slice(1)
          .some((outer) => outer.contains(holder))));
  const closed = holder.querySelector(
    "[role=treeitem][aria-expanded=false],[role=treegrid] [role=row][aria-expanded=false]",
  );
  const stated = Number(holder.ariaRowCount) - header.length;
  return {
    header: headings,
    rows: wanted.map((line, index) => /** @type {const} */ ([Math.round(line.top - origin), texts[index]])),
    total: lines.length > limit ? lines.length : stated > 0 ? stated : null,
    isScrolled: !!scroller && scroller.scrollTop > 0,
    scrolls: !!scroller,
    hasRoom: !!scroller && (!lines.length || hasRoomAfter(lines, scroller)),
    isLoading: signs.some(isOwnSign),
    closedRow: closed && squeeze(closed.textContent).slice(0, 60),
  };
}
