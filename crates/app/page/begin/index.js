// The start page: an example that runs, and the way to one's own job.

import { Button, h, Icon, linkTo, Notice, Page, url, useDraft } from "../common/ui.js";
import { Example } from "./example.js";
import { t } from "./texts.js";

/** @param {{ icon: import("../common/ui.js").IconName, href: string, title: string, text: string }} props */
function Way({ icon, href, title, text }) {
  return h(
    "a",
    { class: "card begin-way", ...linkTo(href) },
    h("span", { class: "tile" }, h(Icon, { name: icon })),
    h("span", { class: "grow" }, h("strong", null, title), h("span", { class: "muted small" }, text)),
  );
}

/** Leads a user who comes back to the table that they last ran. */
function LastTable() {
  const [last] = useDraft("last_table", /** @type {{ script: string, file: string } | null} */ (null));
  if (!last) return null;
  const actions = h(Button, { isSmall: true, href: url`/table/${last.script}` }, t("See how it stands"));
  return h(Notice, { actions }, t("You last ran {script} on “{file}”.", last));
}

export default function BeginPage() {
  const lead = t("Do a job once while Deskhand watches. It then does the same for every row of your table.");
  return h(
    Page,
    { title: t("Let Deskhand do the typing"), lead },
    h(LastTable, null),
    h(Example, null),
    h("h2", null, t("Then do it with your own job")),
    h(
      "div",
      { class: "grid" },
      h(Way, {
        icon: "record",
        href: "/record",
        title: t("1. Record it once"),
        text: t("Enter one row in your app, as you always do."),
      }),
      h(Way, {
        icon: "script",
        href: "/scripts",
        title: t("2. Check the steps"),
        text: t("Say which values come from the table."),
      }),
      h(Way, {
        icon: "table",
        href: "/table",
        title: t("3. Run it on a table"),
        text: t("Drop in a workbook, and try one row first."),
      }),
    ),
    h(Way, {
      icon: "download",
      href: "/export",
      title: t("Or take a table out of an app"),
      text: t("Point at a list or a report, and get it as a workbook, now or every day."),
    }),
    h(
      "p",
      { class: "muted small" },
      t("None of this needs an AI model. To ask for tasks in words, you can add one later."),
      " ",
      h("a", linkTo("/settings/models"), t("Add a model")),
    ),
  );
}
