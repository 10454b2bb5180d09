// The list of scripts.

import {
  api,
  Badge,
  Button,
  Card,
  Empty,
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

/**
 * @typedef {object} Overview
 * @property {string} name
 * @property {string} description
 * @property {string | null} app
 * @property {number} steps
 * @property {string[]} columns
 * @property {boolean} has_faults
 * @property {string | null} changed
 */

/** A longer list gets a search box. */
const SHORT_LIST = 6;

/** @param {{ script: Overview }} props */
function Row({ script: { name, description, app, steps, columns, has_faults, changed } }) {
  const facts = [
    app,
    t("Steps: {steps}", { steps }),
    columns.length > 0 && t("Columns: {columns}", { columns: columns.join(", ") }),
  ];
  return h(
    "li",
    null,
    h(
      "span",
      { class: has_faults ? "tile warn" : "tile" },
      h(Icon, { name: has_faults ? "warning" : "script" }),
    ),
    h(
      "div",
      { class: "grow" },
      h("a", { class: "whole clip", ...linkTo(url`/scripts/${name}`) }, name),
      description && h("p", { class: "small clip" }, description),
      h("p", { class: "muted small clip" }, facts.filter(Boolean).join(" · ")),
    ),
    changed && h("span", { class: "muted small" }, formatTime(changed)),
    has_faults
      ? h(Badge, { tone: "warn" }, t("Has faults: open it to mend them"))
      : columns.length > 0 &&
          h(Button, { isSmall: true, icon: "table", href: url`/table/${name}` }, t("Run on a table")),
  );
}

export function List() {
  // A job may have saved a script.
  const load = useLoad(() => /** @type {Promise<Overview[]>} */ (api.get("scripts")), [useJobs().length]);
  const [search, setSearch] = useState("");
  const all = load.value ?? [];
  const shown = all.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const record = h(Button, { kind: "primary", icon: "record", href: "/record" }, t("Record a job"));
  const finder =
    all.length > SHORT_LIST &&
    h(TextField, {
      label: t("Search"),
      isBare: true,
      type: "search",
      placeholder: t("Search"),
      value: search,
      onChange: setSearch,
    });
  const nothing =
    all.length === 0
      ? h(
          Empty,
          {
            icon: "script",
            title: t("No scripts yet"),
            text: t("Do a job once while Deskhand watches, and it appears here as a script."),
          },
          record,
          h(Button, { href: "/begin" }, t("See the example")),
        )
      : h(Empty, { icon: "search", title: t("No script matches"), text: t("Try fewer words.") });
  return h(
    Page,
    {
      title: t("Scripts"),
      lead: t("The jobs that Deskhand can repeat. Open one to read, change or try its steps."),
      actions: all.length > 0 && [finder, record],
    },
    h(
      Loaded,
      { load },
      h(
        Card,
        { isFlush: true },
        shown.length > 0
          ? h(
              "ul",
              { class: "list" },
              shown.map((script) => h(Row, { key: script.name, script })),
            )
          : nothing,
      ),
    ),
  );
}
