// The table's rows. Only those in view are drawn, and only those near them are fetched.

import {
  api,
  Badge,
  h,
  Icon,
  Spinner,
  Tabs,
  url,
  useEffect,
  useId,
  useLayoutEffect,
  useLoad,
  useRef,
  useState,
} from "../common/ui.js";
import { isMatched } from "./advice.js";
import { TONES } from "./row.js";
import { t } from "./texts.js";

/** @import { Batch, Column, Kind, Row, Table } from "./types.js" */
/** @typedef {{ from: number, rows: Row[], counts: [Kind, string, number][] }} Range */

/** The height of a row and of the header, which the styles fix. */
const ROW_PX = 34;
/** The widths of our own columns. That of the notes takes all that is left. */
const [NUMBER_PX, STATUS_PX, LEAST_NOTE_PX] = [56, 116, 160];
const [MOST_TEXT_PX, PADDING_PX] = [200, 28];
/** How many rows are drawn beyond each edge, and the step by which rows are fetched. */
const MARGIN = 6;
const BLOCK = 100;

/** Follows which rows are in view in the element that gets `ref`. */
function useViewport() {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [{ top, count }, setViewport] = useState({ top: 0, count: 20 });
  function measure() {
    const { scrollTop = 0, clientHeight = 0 } = ref.current ?? {};
    const next = { top: Math.floor(scrollTop / ROW_PX), count: Math.ceil(clientHeight / ROW_PX) };
    setViewport((now) => (now.top === next.top && now.count === next.count ? now : next));
  }
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  /** Scrolls just enough to show the row at `index`. @param {number} index */
  function reveal(index) {
    const view = ref.current;
    if (view)
      view.scrollTop = Math.min(
        Math.max(view.scrollTop, (index + 2) * ROW_PX - view.clientHeight),
        index * ROW_PX,
      );
  }
  return { ref, top, count, measure, reveal };
}

/** @param {{ table: Table, row: Row, isKnown: boolean, isUnderWay: boolean }} props */
function Cells({ table, row, isKnown, isUnderWay }) {
  const badge = isUnderWay
    ? h(Badge, { tone: "info" }, h(Spinner, null), t("Entering"))
    : isKnown &&
      h(Badge, { tone: TONES[row.kind] }, row.kind === "done" && h(Icon, { name: "check" }), row.label);
  const note = isUnderWay || !isKnown ? "" : (row.trouble?.app_message ?? row.note);
  return [
    h("td", { class: "muted" }, row.number),
    h("td", null, badge),
    table.columns.map((column, at) => {
      const isUnused = isKnown && !column.parameter && !column.is_output;
      const style = row.faulty_columns.includes(column.name) ? "table-fault" : isUnused ? "muted" : undefined;
      return h("td", { class: style, title: row.cells[at] }, row.cells[at]);
    }),
    h("td", { class: "muted small", title: note }, note),
  ];
}

const ruler = new OffscreenCanvas(0, 0).getContext("2d");

/** The width of a column, by the page's own font. One that is not used gets less room. @param {Column} column */
function widthOf({ heading, longest, parameter, is_output }) {
  if (ruler) ruler.font = getComputedStyle(document.body).font;
  const wanted = Math.max(...[heading, longest].map((text) => ruler?.measureText(text).width ?? 0));
  return Math.ceil(Math.min(wanted, parameter || is_output ? MOST_TEXT_PX : MOST_TEXT_PX / 2)) + PADDING_PX;
}

/** @param {{ table: Table }} props */
function Header({ table }) {
  /** @param {number} width */
  const sized = (width) => ({ style: { width: `${width}px` } });
  return h(
    "thead",
    null,
    h(
      "tr",
      null,
      h("th", sized(NUMBER_PX), t("Row")),
      h("th", sized(STATUS_PX), t("Status")),
      table.columns.map((column) =>
        h(
          "th",
          {
            ...sized(widthOf(column)),
            class: column.parameter ? "table-used" : undefined,
            title: column.heading,
          },
          column.heading,
        ),
      ),
      h("th", null, t("Deskhand's note")),
    ),
  );
}

/** @param {{ batch: Batch, table: Table }} props */
export function Grid({ batch, table }) {
  const { script, view, run, isRunning } = batch;
  const [kind, setKind] = useState(/** @type {Kind | null} */ (null));
  const [active, setActive] = useState(0);
  const [{ ref, top, count, measure, reveal }, id] = [useViewport(), useId()];
  const from = Math.max(Math.floor(top / BLOCK) - 1, 0) * BLOCK;
  const { value: range } = useLoad(
    () =>
      /** @type {Promise<Range>} */ (
        api.post(url`table/${script}/rows`, { kind, from, count: 3 * BLOCK + count })
      ),
    [view, kind, from, count, run?.ended],
  );
  const isKnown = isMatched(view);
  const counts = range?.counts ?? [];
  const all = counts.reduce((sum, [, , count]) => sum + count, 0);
  const total = kind ? (counts.find(([own]) => own === kind)?.[2] ?? 0) : all;
  const rowAt = (/** @type {number} */ index) => range?.rows[index - range.from];
  /** @param {Kind | null} next */
  function filter(next) {
    setKind(next);
    setActive(0);
    reveal(0);
  }
  useEffect(() => {
    if (kind && (total === 0 || !isKnown)) filter(null);
  }, [total, isKnown]);
  // The view follows the run, until the user scrolls away from it.
  const followed = useRef(/** @type {number | null} */ (null));
  useEffect(() => {
    const [last, index] = [followed.current, run?.index ?? null];
    if (index !== null && !kind && (last === null || (last >= top - 1 && last <= top + count))) reveal(index);
    followed.current = index;
  }, [run?.index]);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const row = rowAt(active);
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: 2 - count,
      PageDown: count - 2,
      Home: -total,
      End: total,
    }[event.key];
    if (step === undefined && event.key !== "Enter") return;
    event.preventDefault();
    if (step === undefined) return row && batch.showRow(row);
    const next = Math.max(Math.min(active + step, total - 1), 0);
    setActive(next);
    reveal(next);
  }

  const first = Math.max(Math.min(top, total) - MARGIN, 0);
  const end = Math.min(top + count + MARGIN, total);
  const lines = Array.from({ length: Math.max(end - first, 0) }, (_, offset) => {
    const [index, row] = [first + offset, rowAt(first + offset)];
    const onClick = () => {
      setActive(index);
      if (row) batch.showRow(row);
    };
    return h(
      "tr",
      {
        key: index,
        id: `${id}-${index}`,
        class: row && isKnown ? `table-${row.kind}` : undefined,
        "aria-rowindex": index + 2,
        "aria-selected": index === active,
        title: t("Click a row to see it, or to leave it out."),
        onClick,
      },
      row && h(Cells, { table, row, isKnown, isUnderWay: isRunning && run?.row === row.number }),
    );
  });
  /** @param {string} key @param {number} rows */
  const gap = (key, rows) => h("tr", { key, "aria-hidden": true, style: { height: `${rows * ROW_PX}px` } });
  const width = table.columns.reduce(
    (sum, column) => sum + widthOf(column),
    NUMBER_PX + STATUS_PX + LEAST_NOTE_PX,
  );
  const tabs = [["all", t("All"), all], ...(isKnown ? counts : [])].map(([id, label, count]) => ({
    id: String(id),
    title: `${label} ${count}`,
  }));
  return [
    h(Tabs, {
      label: t("Rows to show"),
      tabs,
      current: kind ?? "all",
      onChange: (id) => filter(id === "all" ? null : /** @type {Kind} */ (id)),
    }),
    h(
      "div",
      { ref, class: "table-scroll", onScroll: measure },
      h(
        "table",
        {
          class: "data",
          style: { minWidth: `${width}px` },
          role: "grid",
          tabIndex: 0,
          "aria-label": t("The table's rows"),
          "aria-rowcount": total + 1,
          "aria-activedescendant": `${id}-${active}`,
          onKeyDown,
        },
        h(Header, { table }),
        h("tbody", null, [gap("above", first), ...lines, gap("below", Math.max(total - end, 0))]),
      ),
    ),
  ];
}
