// Takes a table that is dropped on the page or chosen, and shows which one it is.

import {
  api,
  Button,
  Empty,
  formatTime,
  h,
  Icon,
  SelectField,
  toast,
  url,
  useAction,
  useEffect,
  useRef,
  useState,
} from "../common/ui.js";
import { t } from "./texts.js";

/** @import { Batch, Choices, Table } from "./types.js" */
/** @typedef {ReturnType<typeof useDroppedFile>} DroppedFile */

const ENCODINGS = ["GB18030", "UTF-8", "UTF-16LE", "Big5", "Shift_JIS", "windows-1252"];

/**
 * Stores a file that is dropped anywhere on the page, or chosen after `pick`. The caller draws `input`.
 * @param {string} script @param {Choices} choices @param {(change: Choices) => void} choose @param {boolean} isRunning
 */
export function useDroppedFile(script, choices, choose, isRunning) {
  const [isDragging, setDragging] = useState(false);
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  const store = useAction(async (/** @type {File | undefined} */ file) => {
    if (!file) return;
    if (isRunning) return toast(t("Stop the run before you change the table."), "warn");
    const content = await file.arrayBuffer().catch(() => {
      throw new Error(t("That cannot be read as a file. Save it, and try again."));
    });
    await api.put(url`table/${script}/files/${file.name}`, new Blob([content]));
    // The match is kept for the next table. What was said of single rows, or of another file, is not.
    const ofFile =
      file.name === choices.file ? {} : { sheet: null, encoding: null, dates: null, decimal: null };
    choose({
      ...ofFile,
      file: file.name,
      dropped: Date.now(),
      left_out: [],
      confirmed: [],
      unrecorded: undefined,
      repeats_other_files: false,
    });
  });
  useEffect(() => {
    const listening = new AbortController();
    /** @param {DragEvent} event */
    function follow(event) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") store.run(event.dataTransfer.files[0]);
    }
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, follow, { signal: listening.signal });
    }
    return () => listening.abort();
  });
  const input = h("input", {
    ref: field,
    type: "file",
    hidden: true,
    accept: ".xlsx,.xlsm,.xls,.ods,.csv,.tsv,.txt",
    onChange: async ({ currentTarget }) => {
      await store.run(currentTarget.files?.[0]);
      // Choosing the same file again must count as a change.
      currentTarget.value = "";
    },
  });
  return { input, isDragging, pick: { run: () => field.current?.click(), isBusy: store.isBusy } };
}

/** @param {{ batch: Batch, file: DroppedFile }} props */
export function DropZone({ batch: { script, view, isRunning }, file }) {
  const name = `${script}.xlsx`;
  const template = useAction(async () => {
    await api.download(url`table/${script}/template`, name);
    toast(t("“{name}” is in your Downloads folder. Fill it in, and drop it here.", { name }), "good");
  });
  const wanted = view.parameters.filter(({ source }) => source !== "secret");
  return h(
    "section",
    { class: "table-drop" },
    h(
      Empty,
      {
        icon: "upload",
        title: t("Drop a table here"),
        text: t(
          "An Excel or WPS workbook, or a CSV file. Each row is entered once, and your file is not changed.",
        ),
      },
      h(
        Button,
        { kind: "primary", icon: "folder", action: file.pick, disabled: isRunning },
        t("Choose a file"),
      ),
      h(Button, { icon: "download", action: template }, t("Get an empty table")),
    ),
    h(
      "p",
      { class: "row wrap muted small" },
      t("It needs a column for:"),
      wanted.map(({ name }) => h("span", { class: "badge plain" }, name)),
    ),
  );
}

/** @param {{ batch: Batch, table: Table, file: DroppedFile }} props */
export function FileBar({ batch: { choices, choose, isRunning }, table, file }) {
  const isOpen = table.fault?.remedy === "sheet" || !table.sheet;
  const sheets = table.sheets.map((name) => ({ value: name, title: t("Sheet: {name}", { name }) }));
  const sheet =
    table.sheets.length > 1 &&
    h(SelectField, {
      label: t("Sheet"),
      isBare: true,
      disabled: isRunning,
      value: isOpen ? "" : table.sheet,
      options: isOpen ? [{ value: "", title: t("Choose a sheet") }, ...sheets] : sheets,
      onChange: (name) => choose({ sheet: name || null, left_out: [], confirmed: [] }),
    });
  const encoding =
    table.sheets.length === 0 &&
    (table.columns.length > 0 || table.fault?.remedy === "encoding" || Boolean(choices.encoding)) &&
    h(SelectField, {
      label: t("Encoding"),
      isBare: true,
      disabled: isRunning,
      value: choices.encoding ?? "",
      options: [
        { value: "", title: t("Encoding: automatic") },
        ...ENCODINGS.map((value) => ({ value, title: value })),
      ],
      onChange: (name) => choose({ encoding: name || null }),
    });
  return h(
    "header",
    { class: "row" },
    h(Icon, { name: "table" }),
    h("h2", { class: "grow clip", title: choices.file ?? "" }, choices.file?.split(/[\\/]/).pop()),
    choices.dropped &&
      h(
        "span",
        { class: "muted small clip" },
        t("As it was at {time}", { time: formatTime(choices.dropped) }),
      ),
    sheet,
    encoding,
    h(Button, { isSmall: true, icon: "upload", action: file.pick, disabled: isRunning }, t("Choose again")),
    h(Button, {
      isSmall: true,
      kind: "quiet",
      icon: "close",
      label: t("Close the table"),
      disabled: isRunning,
      onClick: () => choose({ file: null }),
    }),
  );
}
