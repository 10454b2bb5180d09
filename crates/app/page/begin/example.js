// The example: a table, a script and a form side by side, which follow the run.

import {
  api,
  Button,
  Card,
  h,
  Icon,
  Loaded,
  Notice,
  useAction,
  useJobs,
  useLoad,
  useTopic,
} from "../common/ui.js";
import { t } from "./texts.js";

/** @typedef {string[][]} Table The headings, and then the rows. */
/** @typedef {{ kind: "done", stored: Table } | { kind: "stopped" } | { kind: "failed", error: string }} Ending */
/** @typedef {{ row: number, step: string, ending: Ending | null }} Progress */

/** `current` counts rows as a spreadsheet does. @param {{ table: Table, current?: number }} props */
function Rows({ table: [headings, ...rows], current }) {
  /** @param {string[]} cells @param {number} index */
  const row = (cells, index) =>
    h(
      "tr",
      { "aria-current": index + 2 === current },
      cells.map((cell) => h("td", null, cell)),
    );
  return h(
    "table",
    { class: "data" },
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        headings.map((heading) => h("th", null, heading)),
      ),
    ),
    h("tbody", null, rows.map(row)),
  );
}

/** @param {{ title: string, children?: import("../common/ui.js").Children }} props */
function Part({ title, children }) {
  return h("figure", null, h("figcaption", { class: "muted small" }, title), h("div", null, children));
}

/** @param {{ ending: Ending }} props */
function Result({ ending }) {
  if (ending.kind === "stopped")
    return h(Notice, { tone: "plain" }, t("The example was stopped. You can run it again."));
  if (ending.kind === "done") {
    const actions = h(Button, { kind: "primary", icon: "record", href: "/record" }, t("Record my own job"));
    const text = t("The form now holds all {count} rows. Your own app works the same way.", {
      count: ending.stored.length - 1,
    });
    return h(Notice, { tone: "good", actions }, text);
  }
  return h(
    Notice,
    { tone: "bad", title: t("The example did not run to its end") },
    t(
      "It needs Edge, Chrome or Chromium, and that window must stay open. Recording your own app needs no browser.",
    ),
    h("details", null, h("summary", null, t("Details")), ending.error),
  );
}

export function Example() {
  const load = useLoad(
    () => /** @type {Promise<{ table: Table, steps: string[] }>} */ (api.get("begin/example")),
  );
  const progress = /** @type {Progress | undefined} */ (useTopic("example"));
  const job = useJobs().find((job) => job.link === "/begin");
  const start = useAction(() => api.post("begin/example"));
  const stop = useAction(() => api.post(`jobs/${job?.id}/stop`));
  const ending = progress?.ending;
  const now = job && !ending ? progress : undefined;
  const { table = [[]], steps = [] } = load.value ?? {};
  const actions = now
    ? h(Button, { icon: "stop", action: stop }, t("Stop"))
    : h(
        Button,
        { kind: ending?.kind === "done" ? undefined : "primary", icon: "play", action: start },
        t("Run the example"),
      );
  const hint = now
    ? t("A browser window opens, and the form fills in by itself…")
    : t("Empty so far. Run the example to fill it.");
  return h(
    Card,
    { title: t("See it work, in under a minute"), actions },
    h(
      Loaded,
      { load },
      h(
        "div",
        { class: "begin-example" },
        h(Part, { title: t("A table") }, h(Rows, { table, current: now?.row })),
        h(Icon, { name: "next" }),
        h(
          Part,
          { title: t("The steps for each row") },
          h(
            "ol",
            null,
            steps.map((step, index) =>
              h("li", { "aria-current": Number.parseInt(now?.step ?? "", 10) === index + 1 }, step),
            ),
          ),
        ),
        h(Icon, { name: "next" }),
        h(
          Part,
          { title: t("What the practice form holds") },
          ending?.kind === "done"
            ? h(Rows, { table: ending.stored })
            : h("p", { class: "muted", role: "status" }, hint),
        ),
      ),
      ending && h(Result, { ending }),
    ),
  );
}
