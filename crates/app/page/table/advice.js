// Says how things stand between runs, and what to do next.

import { api, Button, Dialog, h, Notice, url, useAction, useState } from "../common/ui.js";
import { currentMap, Spelling, StartAfresh } from "./match.js";
import { leaveOut, sendVerdict } from "./row.js";
import { t } from "./texts.js";
import { Findings, WithScreen } from "./trouble.js";

/** @import { Batch, Row, Table, Trouble, View } from "./types.js" */
/** @typedef {{ batch: Batch, table: Table }} Props */

/** Whether every value has a source, so that the rows' states are known. @param {View} view */
export function isMatched(view) {
  return !view.table?.fault && view.parameters.every(({ source, fault }) => source !== "missing" && !fault);
}

/** The row that was entered while the script was recorded, if the next run would enter it again. @param {Batch} batch */
function repeatedRow({ view, choices }) {
  const row = view.table?.recorded;
  return row?.kind === "waiting" && row.number !== choices.unrecorded ? row : undefined;
}

/** Whether nothing keeps a run from starting. @param {Batch} batch */
export function isReady(batch) {
  const { table } = batch.view;
  return isMatched(batch.view) && !table?.faulty.length && !table?.may_be_new.length && !repeatedRow(batch);
}

/** @param {Row} row */
const about = (row) =>
  t("Row {number}: {note}", {
    number: row.number,
    note: (row.trouble?.app_message ?? row.note).split("\n")[0],
  });

/** @param {Props} props */
function Mismatch({ batch, table }) {
  const open = batch.view.parameters.filter(({ source, fault }) => source === "missing" || fault);
  if (!table.fault || (table.fault.remedy === "default" && open.length > 0)) {
    const title = t("Choose a column or a value for: {names}", {
      names: open.map(({ name }) => name).join(t(", ")),
    });
    return h(
      Notice,
      { tone: "warn", title },
      t("Use the lists beside the table. If it has no such column, choose the same value for every row."),
    );
  }
  const { text, remedy } = table.fault;
  if (remedy === "match" && table.columns.length === 0) {
    return h(
      Notice,
      { tone: "bad" },
      t("This table is empty. Fill it in and save it, then drop it here again."),
    );
  }
  const actions = [
    remedy === "afresh" && h(StartAfresh, { batch }),
    remedy === "default" &&
      h(
        Button,
        { isSmall: true, onClick: () => batch.choose({ map: currentMap(batch, table) }) },
        t("Keep the same value"),
      ),
  ];
  return h(Notice, { tone: remedy ? "warn" : "bad", actions }, text);
}

/** @param {Props & { row: Row }} props */
function Faults({ batch, table, row }) {
  const { remedy } = row;
  const isDoubt = remedy === "dates" || remedy === "decimal";
  const actions = isDoubt
    ? h(Spelling, { batch, of: remedy, isBare: true })
    : [
        h(Button, { isSmall: true, onClick: () => batch.showRow(row) }, t("Show")),
        h(Button, { isSmall: true, onClick: () => leaveOut(batch, table.faulty, true) }, t("Leave them out")),
      ];
  const title = isDoubt
    ? t("Some values can be read in two ways. Say which is meant.")
    : t("Rows with a fault: {count}. Mend the file and drop it here again, or leave them out.", {
        count: table.faulty.length,
      });
  return h(Notice, { tone: "bad", title, actions }, about(row));
}

/** @param {Props} props */
function MayBeNew({ batch, table }) {
  const judge = useAction(async (/** @type {boolean} */ isStored) => {
    await sendVerdict(batch, table.may_be_new, isStored);
    batch.reload();
  });
  const actions = [
    h(Button, { isSmall: true, onClick: () => judge.run(false) }, t("They are new")),
    h(Button, { isSmall: true, onClick: () => judge.run(true) }, t("They were entered")),
  ];
  const title = t("Rows that equal ones entered before: {count}", { count: table.may_be_new.length });
  return h(
    Notice,
    { tone: "warn", title, actions },
    t("The file has changed since, so it may now hold another day's rows. Are these new?"),
  );
}

/** @param {{ batch: Batch, row: Row }} props */
function Recorded({ batch, row: { number: row, cells } }) {
  const mark = useAction(async () => {
    await api.post(url`table/${batch.script}/entered/${row}`, batch.view.choices);
    batch.reload();
  });
  const actions = [
    h(Button, { isSmall: true, onClick: () => batch.choose({ unrecorded: row }) }, t("No, enter it")),
    h(Button, { isSmall: true, kind: "primary", action: mark }, t("Yes, it is there")),
  ];
  return h(
    Notice,
    {
      tone: "warn",
      title: t("Row {row} looks like the one that you entered while recording", { row }),
      actions,
    },
    h("p", { class: "clip" }, cells.filter(Boolean).join(" · ")),
    t("Does the app hold it already? Then it is not entered again."),
  );
}

/** @param {{ batch: Batch, trouble: Trouble }} props */
function RunTrouble({ batch, trouble }) {
  const [isOpen, setOpen] = useState(false);
  const title = t("The run did not get to its end");
  const facts = h("div", { class: "stack" }, h("p", null, trouble.text), h(Findings, { trouble }));
  return [
    h(
      Notice,
      { tone: "bad", title, actions: h(Button, { isSmall: true, onClick: () => setOpen(true) }, t("Show")) },
      trouble.text,
    ),
    isOpen &&
      h(
        Dialog,
        { title, isWide: Boolean(trouble.picture), onClose: () => setOpen(false) },
        h(WithScreen, { script: batch.script, trouble }, facts),
      ),
  ];
}

/** What must be so before a run starts. @param {View} view */
function preparations({ app, prerequisites, needs_model }) {
  const open =
    app && app !== "web" && t("{app} must be open, at the screen where the script starts.", { app });
  const model = needs_model && t("A step of this script needs a model, which you add under Settings.");
  return [open, prerequisites, model].filter(Boolean).join(" ");
}

/** @param {Props} props */
function Standing({ batch: { view, run, choices }, table: { pending, done, elsewhere } }) {
  const steps = run && h(Button, { isSmall: true, href: url`/runs/${run.trace}` }, t("See the steps"));
  const others =
    elsewhere &&
    t("Rows that were entered from “{table}”, and are not repeated: {count}.", {
      count: elsewhere[0],
      table: elsewhere[1],
    });
  if (pending === 0) {
    if (done === 0) return h(Notice, { tone: "plain" }, t("No row is left to enter."));
    const own = run ? run.ended - run.troubled : done;
    const title = [
      t("Finished. Rows entered: {count}.", { count: done }),
      own < done && t("In this run: {count}.", { count: own }),
    ]
      .filter(Boolean)
      .join(" ");
    const count = choices.left_out?.length;
    const more = count
      ? t("Rows that you left out: {count}. To enter one, click it.", { count })
      : others || t("If you add rows and drop the file here again, only the new ones are entered.");
    const save =
      view.app &&
      view.app !== "web" &&
      t("If {app} shows unsaved changes, save them now.", { app: view.app });
    return h(Notice, { tone: "good", title, actions: steps }, save && [save, " "], more);
  }
  if (run?.is_trial && run.outcome === "done" && run.ended > run.troubled) {
    const title = t("The trial row is entered");
    return h(
      Notice,
      { tone: "good", title, actions: steps },
      t("Look at it in the app. If it is right, run the rest; that row is not repeated."),
    );
  }
  const title =
    done > 0
      ? t("Rows entered: {done}. Still to enter: {pending}.", { done, pending })
      : t("Rows ready to enter: {pending}.", { pending });
  const hint = t("Deskhand uses the mouse and the keyboard while it runs.");
  return h(Notice, { title }, [others, preparations(view) || hint].filter(Boolean).join(" "));
}

/** @param {{ batch: Batch }} props */
function AfterOneRun({ batch: { view, run } }) {
  const actions = run && h(Button, { isSmall: true, href: url`/runs/${run.trace}` }, t("See the steps"));
  if (run?.outcome === "done") return h(Notice, { tone: "good", actions }, t("The script ran to its end."));
  if (run?.outcome === "stopped")
    return h(
      Notice,
      { tone: "warn", actions },
      t("The run was stopped. Look at what it has left in the app."),
    );
  return preparations(view) && h(Notice, null, preparations(view));
}

/** Shows the one thing that matters most. @param {{ batch: Batch }} props */
export function Advice({ batch }) {
  const { table, trouble } = batch.view;
  const failure = trouble && h(RunTrouble, { batch, trouble });
  if (!table) return failure ?? h(AfterOneRun, { batch });
  const { first_faulty: faulty, first_to_check: unsure, first_failed: failed } = table;
  if (!isMatched(batch.view)) return h(Mismatch, { batch, table });
  if (faulty) return h(Faults, { batch, table, row: faulty });
  if (table.may_be_new.length > 0) return h(MayBeNew, { batch, table });
  const recorded = repeatedRow(batch);
  if (recorded) return h(Recorded, { batch, row: recorded });
  // What went wrong after a row follows from that row, so both are told together.
  const also = trouble && `\n${trouble.text}`;
  if (unsure) {
    const actions = h(
      Button,
      { isSmall: true, kind: "primary", onClick: () => batch.showRow(unsure) },
      t("Check now"),
    );
    const title = unsure.is_correction
      ? t("A row was changed after it had been entered.")
      : t("The app may or may not hold a row. It is not repeated until you have checked.");
    return h(Notice, { tone: "warn", title, actions }, about(unsure), also);
  }
  if (!failed) return failure ?? h(Standing, { batch, table });
  const actions = h(Button, { isSmall: true, onClick: () => batch.showRow(failed) }, t("Show"));
  const title = t("A row was not entered. The next run tries it again.");
  return h(Notice, { tone: "bad", title, actions }, about(failed), also);
}
