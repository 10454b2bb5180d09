// One row in a dialog: its values, what happened to it, and what the user can decide about it.

import { api, Button, Dialog, h, Notice, url, useAction } from "../common/ui.js";
import { Spelling } from "./match.js";
import { t } from "./texts.js";
import { Findings, WithScreen } from "./trouble.js";

/** @import { Batch, Kind, Row, Table, View } from "./types.js" */

/** @type {Record<Kind, import("../common/ui.js").Tone>} */
export const TONES = {
  faulty: "bad",
  check: "warn",
  failed: "bad",
  waiting: "plain",
  skipped: "plain",
  done: "good",
  left_out: "plain",
};

/** Has the rows left out, or takes that back. @param {Batch} batch @param {number[]} rows @param {boolean} isLeftOut */
export function leaveOut({ choices, choose }, rows, isLeftOut) {
  const named = new Set(rows);
  const others = (choices.left_out ?? []).filter((row) => !named.has(row));
  choose({ left_out: isLeftOut ? [...others, ...rows] : others });
}

/** Tells the server whether the app holds the rows. @param {Batch} batch @param {number[]} rows @param {boolean} isStored */
export function sendVerdict({ script, view }, rows, isStored) {
  return api.post(url`table/${script}/verdicts`, { choices: view.choices, rows, is_stored: isStored });
}

/** @param {{ batch: Batch, table: Table, row: Row, onClose: () => void }} props */
export function RowDialog({ batch, table, row, onClose }) {
  const { script, choices, isRunning } = batch;
  const { number, trouble, remedy } = row;
  const judge = useAction(async (/** @type {boolean} */ isStored) => {
    await sendVerdict(batch, [number], isStored);
    const view = /** @type {View} */ (await api.post(url`table/${script}/preview`, choices));
    const next = view.table?.first_to_check;
    batch.reload();
    if (next?.takes_verdict) batch.showRow(next);
    else onClose();
  });
  /** @param {string} title @param {() => void} change */
  const button = (title, change) =>
    h(
      Button,
      {
        disabled: isRunning,
        onClick: () => {
          change();
          onClose();
        },
      },
      title,
    );
  const mustWait = isRunning || table.faulty.length > 0;
  const question = mustWait
    ? t("You can answer once no run is under way and no row has a fault.")
    : row.is_correction
      ? t("Is this the same record?")
      : t("Look in the app. Does it hold this row?");
  const verdict = [
    h("strong", { class: "grow" }, question),
    h(Button, { kind: "quiet", onClick: onClose }, t("Later")),
    h(
      Button,
      { icon: "refresh", disabled: mustWait, onClick: () => judge.run(false) },
      row.is_correction ? t("No, add it as another") : t("No, enter it again"),
    ),
    h(
      Button,
      { icon: "check", disabled: mustWait, onClick: () => judge.run(true) },
      row.is_correction ? t("Yes, do not enter it") : t("Yes, it is there"),
    ),
  ];
  const mayLeaveOut = ["faulty", "failed", "waiting", "skipped"].includes(row.kind);
  const others = [
    remedy === "confirm" &&
      button(t("Enter it all the same"), () =>
        batch.choose({ confirmed: [...(choices.confirmed ?? []), number] }),
      ),
    remedy === "take_back" && button(t("Take it back in"), () => leaveOut(batch, [number], false)),
    mayLeaveOut && button(t("Leave this row out"), () => leaveOut(batch, [number], true)),
    h(Button, { kind: "primary", onClick: onClose }, t("OK")),
  ];
  const values = h(
    "dl",
    { class: "table-values" },
    table.columns.map((column, at) => [
      h("dt", { class: "muted" }, column.heading),
      h("dd", { class: row.faulty_columns.includes(column.name) ? "table-fault" : undefined }, row.cells[at]),
    ]),
  );
  const isDoubt = remedy === "dates" || remedy === "decimal";
  const facts = h(
    "div",
    { class: "stack" },
    row.note && h(Notice, { tone: TONES[row.kind] }, row.note),
    values,
    isDoubt &&
      h(Spelling, {
        batch: {
          ...batch,
          choose: (change) => {
            batch.choose(change);
            onClose();
          },
        },
        of: remedy,
      }),
    row.kind === "faulty" &&
      !remedy &&
      h(
        "p",
        { class: "muted" },
        t("Mend it in your spreadsheet and save that, then drop the file here again."),
      ),
    trouble && h(Findings, { trouble }),
  );
  return h(
    Dialog,
    {
      title: t("Row {number}: {status}", { number, status: row.label }),
      isWide: row.takes_verdict || Boolean(trouble?.picture),
      onClose,
      actions: row.takes_verdict ? verdict : others,
    },
    h(WithScreen, { script, trouble }, facts),
  );
}
