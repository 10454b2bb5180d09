// The editor of one script.

import {
  api,
  Button,
  Card,
  confirm,
  Empty,
  h,
  Icon,
  Loaded,
  Notice,
  navigate,
  Page,
  Tabs,
  url,
  useAction,
  useDraft,
  useTopic,
} from "../common/ui.js";
import { EditDialog, useDialog } from "./dialogs.js";
import { useFile } from "./file.js";
import { RenameButton } from "./rename.js";
import { Source } from "./source.js";
import { Legend, Steps } from "./steps.js";
import { t } from "./texts.js";
import { TrialResult, useTrials } from "./trials.js";

/** @typedef {import("./file.js").File} File */

/** @param {{ outline: import("./file.js").Outline }} props */
function Columns({ outline: { columns, steps } }) {
  const values = steps.flatMap((step) => step.actions).map((action) => action.value);
  /** @param {string} name */
  const row = (name) => {
    const value = values.find((value) => value?.from === "column" && value.name === name);
    const sample = value?.from === "column" && value.sample;
    return h(
      "li",
      { class: "row" },
      h(Icon, { name: "table" }),
      h("strong", { class: "clip" }, name),
      h("span", { class: "grow muted small clip" }, sample),
    );
  };
  return h(
    Card,
    { title: t("Your table's columns") },
    columns.length > 0 && h("ul", { class: "scripts-columns" }, columns.map(row)),
    h(
      "p",
      { class: "muted small" },
      columns.length > 0
        ? t("To keep a value the same for every row, click it in its step.")
        : t("None yet. Click a value in a step to take it from a table."),
    ),
  );
}

/** @param {{ name: string }} props */
function JustRecorded({ name }) {
  const last = /** @type {import("../record/live.js").Progress | undefined} */ (useTopic("record"));
  if (last?.phase !== "saved" || last.name !== name) return null;
  return [
    h(
      Notice,
      { tone: "good" },
      t("Recorded and saved. Delete any step that you did not mean, then run it on a table."),
      " ",
      t("If your table holds the row that you just entered, you are asked before it is entered again."),
    ),
    last.warnings.map((warning) => h(Notice, { tone: "warn" }, warning)),
  ];
}

/** @param {{ name: string }} props */
function DeleteButton({ name }) {
  const remove = useAction(async () => {
    const text = t("Its steps and pictures are removed for good, and a schedule that runs it will fail.");
    if (!(await confirm({ title: t("Delete {name}?", { name }), text, yes: t("Delete"), isDanger: true })))
      return;
    await api.delete(url`scripts/${name}`);
    navigate("/scripts");
  });
  return h(Button, { kind: "danger", isSmall: true, icon: "trash", action: remove }, t("Delete the script"));
}

/** @param {{ file: File }} props */
function Script({ file }) {
  const { name, description, notes, faults, columns, path } = file.outline;
  const [textOf, setTextOf] = useDraft("scripts.as_text", "");
  const [trials, dialog] = [useTrials(file), useDialog(file.outline)];
  const undo = useAction(() => file.undo?.());
  const [isText, hasFaults] = [textOf === name, faults.length > 0];
  const isExport = columns.length === 0 && trials.exports(null);
  const actions = [
    h(Button, { icon: "undo", action: undo, disabled: !file.undo }, t("Undo")),
    h(
      Button,
      {
        kind: isExport ? "primary" : undefined,
        icon: "play",
        onClick: () => trials.run(null),
        disabled: hasFaults || trials.isBusy,
      },
      isExport ? t("Export now") : t("Try all steps"),
    ),
    !isExport &&
      h(
        Button,
        {
          kind: columns.length > 0 ? "primary" : undefined,
          icon: "table",
          href: url`/table/${name}`,
          disabled: hasFaults,
        },
        t("Run on a table"),
      ),
  ];
  const mend = !isText && h(Button, { isSmall: true, onClick: () => setTextOf(name) }, t("Edit as text"));
  const about = h(
    Card,
    {
      title: t("About"),
      actions: h(Button, {
        kind: "quiet",
        isSmall: true,
        icon: "edit",
        label: t("Change the description"),
        onClick: dialog.describe,
      }),
    },
    h("p", { class: "small" }, description || t("No description yet.")),
    notes && h("p", { class: "muted small lines" }, notes),
    h(
      "div",
      { class: "row wrap" },
      h(
        Button,
        { isSmall: true, icon: "clock", href: url`/schedules/${name}`, disabled: hasFaults },
        t("Schedule"),
      ),
      h(RenameButton, { name }),
      h(DeleteButton, { name }),
    ),
  );
  return h(
    Page,
    { title: name, back: "/scripts", actions },
    trials.last?.line !== null && h(JustRecorded, { name }),
    hasFaults &&
      h(
        Notice,
        { tone: "warn", title: t("This script cannot run until its faults are mended"), actions: mend },
        faults.map(({ line, message }) => h("p", null, t("Line {line}: {message}", { line, message }))),
      ),
    h(TrialResult, { trials, line: null }),
    h(Tabs, {
      label: t("View"),
      tabs: [
        { id: "steps", title: t("Steps") },
        { id: "text", title: t("Text") },
      ],
      current: isText ? "text" : "steps",
      onChange: (id) => setTextOf(id === "text" ? name : ""),
    }),
    isText
      ? h(Source, { file, key: path })
      : h(
          "div",
          { class: "scripts-layout" },
          h(Steps, { file, trials, dialog }),
          h(
            "aside",
            { class: "stack" },
            !isExport && h(Columns, { outline: file.outline }),
            about,
            h(Legend, null),
          ),
        ),
    h(EditDialog, { file, dialog }),
  );
}

/** @param {{ name: string }} props */
export function Editor({ name }) {
  const { load, file } = useFile(name);
  if (file) return h(Script, { file });
  const text = t("It may have been renamed or deleted. Choose one from the list.");
  return h(
    Page,
    { title: name, back: "/scripts", actions: load.error && h(DeleteButton, { name }) },
    h(
      Loaded,
      { load },
      h(
        Empty,
        { icon: "search", title: t("There is no such script"), text },
        h(Button, { href: "/scripts" }, t("Scripts")),
      ),
    ),
  );
}
