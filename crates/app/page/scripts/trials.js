// The editor's work on the desktop: trying steps, and pointing at a target.

import { api, Button, confirm, h, Notice, url, useAction, useJobs, useState } from "../common/ui.js";
import { t } from "./texts.js";

/** @typedef {{ line: number, with_earlier: boolean }} Part */
/** @typedef {{ ending: "failed", code: string, detail: string }} Failure */
/** @typedef {{ ending: "done", trace: string, report: string, folder: string }} Done */
/** @typedef {{ ending: "picked", outline: import("./file.js").Outline }} Picked */
/** @typedef {Done | Picked | Failure | { ending: "stopped" }} Report */
/** @typedef {{ kind: "try" | "pick", line: number | null, version: string, report?: Report }} Trial */
/** @typedef {ReturnType<typeof useTrials>} Trials */

/** @param {import("./file.js").File} file */
export function useTrials({ outline: { name, version, steps }, accept, reload }) {
  const [last, setLast] = useState(/** @type {Trial | null} */ (null));
  const job = useJobs().find((job) => job.uses_desktop);
  const work = useAction(async (/** @type {Trial} */ trial, /** @type {object} */ body) => {
    setLast(trial);
    try {
      /** @type {Report} */
      const report = await api.post(url`scripts/${name}/${trial.kind}`, { ...body, version });
      setLast({
        ...trial,
        report,
        version: report.ending === "picked" ? accept(report.outline).version : version,
      });
    } catch (error) {
      setLast(null);
      throw error;
    } finally {
      reload();
    }
  });
  return {
    name,
    /** Whether the step at `line` exports a table. For null, whether any does. @param {number | null} line */
    exports: (line) =>
      steps.some(
        (step) => (line ?? step.line) === step.line && step.actions.some(({ verb }) => verb === "export"),
      ),
    /** After an edit its line may mean another step. */
    last: last?.version === version ? last : null,
    isBusy: work.isBusy || job !== undefined,
    stop: () => job && api.post(`jobs/${job.id}/stop`),
    /** @param {Part | null} part With none, all steps run. */
    async run(part) {
      /** @param {import("./file.js").Step} step */
      const runs = ({ line }) => !part || line === part.line || (part.with_earlier && line < part.line);
      const question = {
        title: t("Store a real row?"),
        text: t(
          "This really runs in your app, and stores a row with the sample values. You may have to delete that row afterwards.",
        ),
        yes: t("Try it"),
      };
      if (steps.some((step) => runs(step) && step.commits) && !(await confirm(question))) return;
      await work.run({ kind: "try", line: part?.line ?? null, version }, { part });
    },
    /** @param {number} line @param {number} hint */
    pick: (line, hint) => work.run({ kind: "pick", line, version }, { line, hint }),
  };
}

/** What a failure means, and what to do about it. @param {string} code */
function explain(code) {
  switch (code) {
    case "APP_NOT_FOUND":
    case "WINDOW_NOT_FOUND":
      return t("The app is not open. Open it, and try again.");
    case "ELEMENT_NOT_FOUND":
    case "TIMEOUT":
      return t(
        "What the step needs is not on the screen. Bring the app to where this step starts, or point at the target again.",
      );
    case "AMBIGUOUS_TARGET":
      return t("Several things on the screen fit this step. Point at the target again.");
    case "INVALID_ARGS":
      return t(
        "The step cannot start as it is. If it enters a value from the table, click that and give it a sample value.",
      );
    case "APP_UNRESPONSIVE":
      return t("The app does not answer. Wait for it, and try again.");
    case "POLICY_DENIED":
      return t("This was not allowed, by your answer or by the safety settings.");
    default:
      return t("It did not work. Look at the app, and at the details below.");
  }
}

/** How the last trial stands, if it is of the step at `line`. Null stands for the whole script.
 * @param {{ trials: Trials, line: number | null }} props */
export function TrialResult({ trials: { name, last, exports, run, stop }, line }) {
  if (!last || last.line !== line) return null;
  const { kind, report } = last;
  if (!report) {
    const pointing = exports(line)
      ? t("In your app, rest the mouse on any row of the table. Do not click: press Ctrl+Shift+Y.")
      : t("In your app, rest the mouse on the field or button. Do not click: press Ctrl+Shift+Y.");
    const text = kind === "pick" ? pointing : t("Running in your app. Leave the mouse and keyboard alone.");
    return h(Notice, { actions: h(Button, { isSmall: true, onClick: stop }, t("Cancel")) }, text);
  }
  if (report.ending === "stopped") return null;
  if (report.ending === "picked") return h(Notice, { tone: "good" }, t("The step has its target."));
  if (report.ending === "done") {
    const actions = h(Button, { isSmall: true, href: url`/runs/${report.trace}` }, t("See what it did"));
    if (!exports(line)) return h(Notice, { tone: "good", actions }, t("It worked."));
    const schedule = h(
      Button,
      { isSmall: true, icon: "clock", href: url`/schedules/${name}` },
      t("Schedule"),
    );
    return h(
      Notice,
      { tone: "good", actions: [actions, schedule] },
      h("p", { class: "lines" }, report.report),
      h("p", null, t("Files are saved in the work folder, {folder}", report)),
    );
  }
  const actions =
    kind === "try" &&
    line !== null &&
    ["ELEMENT_NOT_FOUND", "TIMEOUT"].includes(report.code) &&
    h(Button, { isSmall: true, onClick: () => run({ line, with_earlier: true }) }, t("Try from step 1"));
  return h(
    Notice,
    { tone: "bad", actions },
    explain(report.code),
    h("details", null, h("summary", null, t("Details")), report.detail),
  );
}
