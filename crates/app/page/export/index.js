// Making a script that takes a table out of an app.

import {
  api,
  Button,
  Card,
  h,
  Loaded,
  Notice,
  navigate,
  Page,
  url,
  useAction,
  useDraft,
  useJobs,
  useState,
} from "../common/ui.js";
import { Keys } from "../record/keys.js";
import { DesktopNote, OpenApp, Places, useChoices, usePlace } from "../record/places.js";
import { FileFields, fileOf, stemOf } from "./file.js";
import { t } from "./texts.js";

/** @type {import("./file.js").FileChoice} */
const BLANK = { file: "", isDated: true };

/** @param {{ choices: import("../record/places.js").Choices }} props */
function Form({ choices }) {
  const [choice, setChoice] = useDraft("export.file", BLANK);
  const [isOpening, setOpening] = useState(false);
  const where = usePlace("export", choices);
  const job = useJobs().find((job) => job.link === "/export");
  const stop = useAction(() => api.post(`jobs/${job?.id}/stop`));
  const start = useAction(
    async () => {
      const name = stemOf(choice);
      if (!(await api.post("export", { name, file: fileOf(choice), ...where.request }))) return;
      setChoice(BLANK);
      navigate(url`/scripts/${name}`);
    },
    { quiet: true },
  );
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    start.run();
  }
  const last = job
    ? h(
        Notice,
        { actions: h(Button, { isSmall: true, action: stop }, t("Cancel")) },
        t("Waiting for you to point at the table in your app."),
      )
    : h(
        "div",
        null,
        h(
          Button,
          { kind: "primary", icon: "target", isSubmit: true, action: start, disabled: !where.place },
          t("Point at the table"),
        ),
      );
  return [
    h(
      "form",
      { class: "stack", onSubmit },
      h(Places, { legend: t("Where is the table?"), choices, where, onOpenApp: () => setOpening(true) }),
      h(FileFields, { choice, change: (part) => setChoice({ ...choice, ...part }) }),
      start.error && h(Notice, { tone: "bad" }, start.error),
      last,
    ),
    isOpening && h(OpenApp, { onClose: () => setOpening(false) }),
  ];
}

function Advice() {
  return h(
    Card,
    { title: t("How it goes") },
    h(
      "ol",
      { class: "record-advice stack" },
      h("li", null, t("Have your app show the table, with all the rows that you want.")),
      h("li", null, t("Choose the app here, name the file, and press Point at the table.")),
      h(
        "li",
        null,
        t("Rest the mouse on any row. Do not click, but press"),
        " ",
        h(Keys, { chord: "ctrl+shift+y" }),
      ),
      h("li", null, t("You get a script of that name. Run it now, or schedule it.")),
    ),
    h(
      "p",
      { class: "muted small" },
      t(
        "If you must first click your way to the table, record that, and add the step Export a table to the script.",
      ),
    ),
  );
}

export default function ExportPage() {
  const { load, choices } = useChoices();
  const lead = t("Point at a table once. Deskhand then writes all its rows to a file, whenever you want.");
  return h(
    Page,
    { title: t("Take a table out of an app"), lead },
    h(
      Loaded,
      { load },
      choices && [
        h(DesktopNote, { choices }),
        h("div", { class: "record-setup" }, h(Card, null, h(Form, { choices })), h(Advice, null)),
      ],
    ),
  );
}
