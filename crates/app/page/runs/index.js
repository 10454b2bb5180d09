// The area Past runs.

import {
  api,
  Card,
  Empty,
  formatDuration,
  formatTime,
  h,
  Icon,
  Loaded,
  linkTo,
  Page,
  TextField,
  url,
  useJobs,
  useLoad,
  useState,
} from "../common/ui.js";
import { t } from "./texts.js";
import { OutcomeBadge, RunPage } from "./view.js";

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {string} title
 * @property {boolean} is_task
 * @property {string} started
 * @property {string} ended
 * @property {import("./story.js").Outcome | null} outcome
 * @property {boolean} is_live
 * @property {number | null} rows
 */

/** @param {{ run: Summary }} props */
function Row({ run }) {
  const seconds = (Date.parse(run.ended) - Date.parse(run.started)) / 1000;
  const facts = [
    run.is_task ? t("Task") : t("Script"),
    run.rows && t("rows: {rows}", { rows: run.rows }),
    formatTime(run.started),
    formatDuration(seconds),
  ];
  return h(
    "li",
    null,
    h("span", { class: "tile plain" }, h(Icon, { name: run.is_task ? "chat" : "script" })),
    h(
      "div",
      { class: "grow" },
      h("a", { class: "whole clip", ...linkTo(url`/runs/${run.id}`) }, run.title || t("A run")),
      h("p", { class: "muted small" }, facts.filter(Boolean).join(" · ")),
    ),
    h(OutcomeBadge, { outcome: run.outcome, isLive: run.is_live }),
  );
}

function RunList() {
  const load = useLoad(() => /** @type {Promise<Summary[]>} */ (api.get("runs")), [useJobs().length]);
  const [words, setWords] = useState("");
  const all = load.value ?? [];
  const found = all.filter((run) => run.title.toLowerCase().includes(words.trim().toLowerCase()));
  const label = t("Search the runs");
  const search =
    all.length > 0 &&
    h(TextField, {
      label,
      placeholder: label,
      type: "search",
      isBare: true,
      value: words,
      onChange: setWords,
    });
  const empty =
    all.length > 0
      ? h(Empty, { icon: "search", title: t("No run has those words in its title.") })
      : h(Empty, {
          icon: "history",
          title: t("Nothing has run yet"),
          text: t("Run a script or ask for a task, and it shows here."),
        });
  const list = h(
    "ul",
    { class: "list" },
    found.map((run) => h(Row, { key: run.id, run })),
  );
  return h(
    Page,
    {
      title: t("Past runs"),
      lead: t("What each task and script did, step by step, with pictures."),
      actions: search,
    },
    h(Loaded, { load }, h(Card, { isFlush: true }, found.length > 0 ? list : empty)),
  );
}

/** @param {{ path: string[] }} props */
export default function RunsPage({ path: [trace] }) {
  return trace ? h(RunPage, { key: trace, trace }) : h(RunList, null);
}
