// The area Run on a table.

import { api, Button, Card, Empty, h, Icon, Loaded, linkTo, Page, url, useLoad } from "../common/ui.js";
import { BatchPage } from "./batch.js";
import { t } from "./texts.js";

/** @typedef {{ name: string, description: string }} Script */

/** @param {{ script: Script }} props */
function ScriptRow({ script }) {
  return h(
    "li",
    null,
    h("span", { class: "tile" }, h(Icon, { name: "script" })),
    h(
      "div",
      { class: "grow" },
      h("a", { class: "whole clip", ...linkTo(url`/table/${script.name}`) }, script.name),
      script.description && h("p", { class: "muted small clip" }, script.description),
    ),
    h(Icon, { name: "next" }),
  );
}

function ScriptChoice() {
  const load = useLoad(() => /** @type {Promise<Script[]>} */ (api.get("table")));
  const scripts = load.value ?? [];
  const list = h(
    Card,
    { title: t("Which script is to run?"), isFlush: true },
    h(
      "ul",
      { class: "list" },
      scripts.map((script) => h(ScriptRow, { key: script.name, script })),
    ),
  );
  const empty = h(
    Card,
    null,
    h(
      Empty,
      {
        icon: "table",
        title: t("There is no script yet"),
        text: t("Record how you enter one row. Deskhand can then repeat it for every row of a table."),
      },
      h(Button, { kind: "primary", icon: "record", href: "/record" }, t("Record a job")),
    ),
  );
  return h(
    Page,
    { title: t("Run on a table"), lead: t("A script runs once for each row, and no row is entered twice.") },
    h(Loaded, { load }, scripts.length > 0 ? list : empty),
  );
}

/** @param {{ path: string[] }} props */
export default function TablePage({ path: [script] }) {
  return script ? h(BatchPage, { key: script, script }) : h(ScriptChoice, null);
}
