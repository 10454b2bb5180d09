// A script's page: its table, the match, and the buttons that run it.

import {
  api,
  Button,
  Card,
  confirm,
  h,
  Notice,
  Page,
  toast,
  url,
  useAction,
  useDraft,
  useEffect,
  useLoad,
  useState,
  useTopic,
  Waiting,
} from "../common/ui.js";
import { Advice, isReady } from "./advice.js";
import { DropZone, FileBar, useDroppedFile } from "./file.js";
import { Grid } from "./grid.js";
import { Match, useGuesses, Values, withoutDefaults } from "./match.js";
import { RunProgress } from "./progress.js";
import { RowDialog } from "./row.js";
import { t } from "./texts.js";
import { Report } from "./trouble.js";

/** @import { Batch, Choices, Row, Run, View } from "./types.js" */

/** How long typing must rest before the table is read again. */
const TYPING_MS = 300;
/** @type {Choices} */
const NO_CHOICES = {};

/** Gives `values` once they have stayed the same for a moment. @param {Record<string, string> | undefined} values */
function useRested(values) {
  const text = JSON.stringify(values ?? {});
  const [rested, setRested] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setRested(text), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return rested;
}

/**
 * Loads the preview. `isCurrent` says that it is of these choices, and shows the last run.
 * @param {string} script @param {Choices} choices @param {Run | undefined} run
 */
function usePreview(script, choices, run) {
  const [round, setRound] = useState(0);
  const facts = [choices, round, run?.trace, run?.outcome, run?.troubled];
  const wanted = JSON.stringify(facts);
  const untyped = JSON.stringify([{ ...choices, values: null }, ...facts.slice(1)]);
  const load = useLoad(
    async () => ({
      wanted,
      view: withoutDefaults(await api.post(url`table/${script}/preview`, choices), choices),
    }),
    [untyped, useRested(choices.values)],
  );
  const reload = () => setRound((round) => round + 1);
  return { view: load.value?.view, error: load.error, isCurrent: load.value?.wanted === wanted, reload };
}

/** Whether a single run would enter the script's own values, which the app may hold already. @param {Batch} batch */
function hasSamples({ view, choices }) {
  return view.parameters.some(({ sample }) => sample) && Object.keys(choices.values ?? {}).length === 0;
}

/** @param {{ batch: Batch, isCurrent: boolean }} props */
function RunButtons({ batch, isCurrent }) {
  const {
    script,
    choices,
    view: { table },
  } = batch;
  const [, setLastTable] = useDraft(
    "last_table",
    /** @type {{ script: string, file: string } | null} */ (null),
  );
  /** @param {boolean} isTrial */
  async function start(isTrial) {
    const values = batch.view.parameters.filter(({ source }) => source !== "secret");
    const repeatsSample = !table && values.length > 1 && Object.keys(choices.values ?? {}).length === 0;
    const question = {
      title: t("Enter the sample values?"),
      text: t("These are the values that the script was made with, so the app may hold them already."),
      yes: t("Run once"),
    };
    if (repeatsSample && !(await confirm(question))) return;
    await api.post(url`table/${script}/run`, { choices: batch.view.choices, is_trial: isTrial });
    if (choices.file) setLastTable({ script, file: choices.file.replace(/.*[\\/]/, "") });
  }
  const [tryOne, runAll] = [useAction(() => start(true)), useAction(() => start(false))];
  const save = useAction(async () => {
    const stem =
      choices.file
        ?.split(/[\\/]/)
        .pop()
        ?.replace(/\.\w+$/, "") ?? script;
    const name = t("{table} results.xlsx", { table: stem });
    await api.download(url`table/${script}/results`, name);
    toast(t("“{name}” is in your Downloads folder.", { name }), "good");
  });
  const disabled = !isCurrent || batch.isRunning || !isReady(batch);
  if (!table)
    return h(
      Button,
      { kind: hasSamples(batch) ? undefined : "primary", icon: "play", action: runAll, disabled },
      t("Run once"),
    );
  const { pending, done } = table;
  const hasResults = done > 0 || Boolean(table.first_to_check ?? table.first_failed);
  const isFirst = done === Number(table.recorded?.kind === "done") && pending > 1;
  const label =
    done > 0 ? t("Run the rest ({count})", { count: pending }) : t("Run all ({count})", { count: pending });
  return [
    hasResults &&
      h(
        Button,
        {
          key: "save",
          icon: "download",
          action: save,
          disabled: !isCurrent,
        },
        t("Download a report"),
      ),
    pending > 1 &&
      h(
        Button,
        { key: "try", kind: isFirst ? "primary" : undefined, action: tryOne, disabled },
        t("Try one row"),
      ),
    pending > 0 &&
      h(
        Button,
        { key: "run", kind: isFirst ? undefined : "primary", icon: "play", action: runAll, disabled },
        label,
      ),
  ];
}

/** @param {{ script: string }} props */
export function BatchPage({ script }) {
  const [{ once, ...stored }, setChoices] = useDraft(`table.${script}`, NO_CHOICES);
  const choices = stored.file ? stored : { ...stored, values: once };
  const latest = /** @type {Run | null | undefined} */ (useTopic("table"));
  const run = latest?.script === script ? latest : undefined;
  const isRunning = run?.outcome === null;
  const { view, error, isCurrent, reload } = usePreview(script, choices, run);
  const [shownRow, showRow] = useState(/** @type {Row | null} */ (null));
  /** @param {Choices} change */
  function choose(change) {
    // What the last run said was about other choices.
    if (run?.outcome) api.post(url`table/${script}/control`, "dismiss").catch(() => {});
    setChoices({ ...stored, once, ...(change.values && !stored.file ? { once: change.values } : change) });
  }
  const file = useDroppedFile(script, choices, choose, isRunning);
  useGuesses(isCurrent ? view : undefined, choices, choose);
  const page = { title: script, back: "/table", isWide: true };
  if (error !== undefined) {
    const actions = [
      choices.file &&
        h(Button, { isSmall: true, onClick: () => choose({ file: null }) }, t("Close the table")),
      h(Button, { isSmall: true, href: url`/scripts/${script}` }, t("Edit the script")),
      h(Button, { isSmall: true, onClick: reload }, t("Try again")),
    ];
    const title = choices.file
      ? t("This script cannot run as it is, or its table's record cannot be read")
      : t("This script cannot run as it is");
    return h(
      Page,
      page,
      h(Notice, { tone: "bad", title, actions }, h(Report, { text: error, isOpen: true })),
    );
  }
  if (!view) return h(Page, page, h(Waiting, null));
  /** @type {Batch} */
  const batch = { script, view, choices, choose, reload, run, isRunning, showRow };
  const { table } = view;
  const buttons = h(RunButtons, { batch, isCurrent });
  const takesValues = view.parameters.some((parameter) => parameter.source !== "secret");
  const single = h(
    Card,
    { title: takesValues ? t("Or run it once") : t("This script needs no table") },
    hasSamples(batch) &&
      h(
        "p",
        { class: "muted small" },
        t("These are the values that the script was made with, so the app may hold them already."),
      ),
    takesValues
      ? h(Values, { batch })
      : h(
          "p",
          { class: "muted" },
          t("It does the same steps each time. To take values from a table, choose them in its editor."),
        ),
    h(
      "div",
      { class: "row" },
      buttons,
      h(Button, { kind: "quiet", icon: "edit", href: url`/scripts/${script}` }, t("Edit the script")),
    ),
  );
  const body = table
    ? [
        h(
          "section",
          { class: "card table-rows" },
          h(FileBar, { batch, table, file }),
          h(Grid, { key: `${choices.file}/${table.sheet}`, batch, table }),
        ),
        h(Match, { batch, table }),
      ]
    : [takesValues && h(DropZone, { batch, file }), single];
  return h(
    "div",
    { class: "table-page", "data-dragging": file.isDragging || undefined },
    h(
      Page,
      {
        ...page,
        lead: view.description && h("p", { class: "clip" }, view.description),
        actions: table && !isRunning && buttons,
      },
      run && isRunning ? h(RunProgress, { batch, run }) : h(Advice, { batch }),
      h("div", { class: table ? "table-body" : "table-start" }, body),
      file.input,
      shownRow &&
        table &&
        h(RowDialog, { key: shownRow.number, batch, table, row: shownRow, onClose: () => showRow(null) }),
    ),
  );
}
