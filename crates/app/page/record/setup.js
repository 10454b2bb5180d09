// The choices before a recording.

import {
  api,
  Button,
  Card,
  h,
  Loaded,
  Notice,
  TextField,
  useAction,
  useDraft,
  useState,
} from "../common/ui.js";
import { Keys } from "./keys.js";
import { DesktopNote, OpenApp, Places, useChoices, usePlace } from "./places.js";
import { t } from "./texts.js";

/** @param {{ choices: import("./places.js").Choices }} props */
function Form({ choices }) {
  const [name, setName] = useDraft("record.name", "");
  const [isOpening, setOpening] = useState(false);
  const where = usePlace("record", choices);
  const start = useAction(
    async () => {
      await api.post("record", { name: name.trim() || choices.name, ...where.request });
      setName("");
    },
    { quiet: true },
  );
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    start.run();
  }
  return [
    h(
      "form",
      { class: "stack", onSubmit },
      h(TextField, {
        label: t("What is the job called?"),
        value: name,
        onChange: setName,
        placeholder: choices.name,
      }),
      h(Places, { legend: t("Where do you do it?"), choices, where, onOpenApp: () => setOpening(true) }),
      start.error && h(Notice, { tone: "bad" }, start.error),
      h(
        "div",
        null,
        h(
          Button,
          { kind: "primary", icon: "record", isSubmit: true, action: start, disabled: !where.place },
          t("Start recording"),
        ),
      ),
    ),
    isOpening && h(OpenApp, { onClose: () => setOpening(false) }),
  ];
}

/** @param {{ stopKey: string }} props */
function Advice({ stopKey }) {
  return h(
    Card,
    { title: t("How to record well") },
    h(
      "ol",
      { class: "record-advice stack" },
      h("li", null, t("Start where each row starts, such as the app's main window.")),
      h(
        "li",
        null,
        t("Enter one real row, at an easy pace. Type into every field that the table is to fill."),
      ),
      h("li", null, t("Save the row, and go back to where you started.")),
      h("li", null, t("To stop, press"), " ", h(Keys, { chord: stopKey })),
    ),
    h(
      "p",
      { class: "muted small" },
      t("Passwords are never stored. Terminals and this window are not watched."),
    ),
  );
}

export function Setup() {
  const { load, choices } = useChoices();
  return h(
    Loaded,
    { load },
    choices && [
      h(DesktopNote, { choices }),
      h(
        "div",
        { class: "record-setup" },
        h(Card, null, h(Form, { choices })),
        h(Advice, { stopKey: choices.stop_key }),
      ),
    ],
  );
}
