// How a schedule's runs ended, and why any did not take place.

import {
  api,
  Badge,
  Button,
  Dialog,
  Empty,
  formatTime,
  h,
  Loaded,
  navigate,
  url,
  useDraft,
  useLoad,
} from "../common/ui.js";
import { Report } from "../table/trouble.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Entry
 * @property {string} time
 * @property {keyof typeof TONES} status
 * @property {string} label
 * @property {string} [file]
 * @property {string} text
 * @property {{ done: number, failed: number, check: number }} [rows]
 */

export const TONES = /** @type {const} */ ({
  done: "good",
  failed: "bad",
  interrupted: "bad",
  stopped: "plain",
  missed: "warn",
  blocked: "warn",
  skipped: "plain",
});

/** What a run did. Its own text is the command line's report. @param {Entry} entry */
function summary({ status, rows }) {
  if (rows) return t("Rows entered: {done}. Not entered: {failed}. To check: {check}.", rows);
  if (status === "done") return t("The script ran to its end.");
  return t("The script did not get to its end. Past runs shows its steps, if it took any.");
}

/** @param {{ schedule: { name: string, script?: string, workspace?: string }, onClose: () => void }} props */
export function LogDialog({ schedule: { name, script, workspace }, onClose }) {
  const load = useLoad(() => /** @type {Promise<Entry[]>} */ (api.get(url`schedules/${name}/log`)));
  const [choices, setChoices] = useDraft(
    `table.${script}`,
    /** @type {import("../table/types.js").Choices} */ ({}),
  );
  /** @param {string} file A path, which starts at the schedule's workspace unless it is whole. */
  function openTable(file) {
    const path = /^([\\/]|\w:)/.test(file) ? file : `${workspace}/${file}`;
    setChoices({
      ...choices,
      file: path,
      sheet: null,
      left_out: [],
      confirmed: [],
      repeats_other_files: false,
    });
    navigate(url`/table/${script ?? name}`);
  }
  /** @param {Entry} entry */
  function line(entry) {
    const { file, status } = entry;
    const hasRun = !["missed", "blocked", "skipped"].includes(status);
    return h(
      "li",
      null,
      h("span", { class: "muted" }, formatTime(entry.time)),
      h("span", null, h(Badge, { tone: TONES[status] }, entry.label)),
      h(
        "div",
        null,
        file && h("strong", null, file),
        h("p", { class: "lines" }, hasRun ? summary(entry) : entry.text),
        hasRun && entry.text && h(Report, { text: entry.text }),
      ),
      file &&
        hasRun &&
        script &&
        h(Button, { isSmall: true, icon: "table", onClick: () => openTable(file) }, t("See its rows")),
    );
  }
  const entries = load.value ?? [];
  return h(
    Dialog,
    { title: t("The log of {name}", { name }), isWide: true, onClose },
    h(
      Loaded,
      { load },
      entries.length > 0
        ? h("ul", { class: "list schedules-log" }, entries.map(line))
        : h(Empty, { icon: "history", title: t("It has not run yet"), text: t("Press Run now to try it.") }),
    ),
  );
}
