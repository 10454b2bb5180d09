// What the user can do with a task that has ended: undo it, or keep it as a script.

import { api, Button, Dialog, h, Notice, TextField, url, useAction, useState } from "../common/ui.js";
import { t } from "./texts.js";

/** The kinds of call that a script can repeat, and that may change files. */
const ACTING_KINDS = ["operate", "edit", "execute", "remote"];

/** @param {{ onKept: (name: string, report: string) => void, onClose: () => void }} props */
function KeepDialog({ onKept, onClose }) {
  const [name, setName] = useState("");
  const keep = useAction(async () => onKept(name.trim(), await api.post("ask/keep", name.trim())), {
    quiet: true,
  });
  const actions = [
    h(Button, { onClick: onClose }, t("Cancel")),
    h(Button, { kind: "primary", isSubmit: true, action: keep }, t("Keep")),
  ];
  return h(
    Dialog,
    { title: t("Keep as a script"), onClose, onSubmit: keep.run, actions },
    h(
      "p",
      { class: "muted" },
      t("A script repeats the steps that worked, with no model, and can run once for each row of a table."),
    ),
    h(TextField, { label: t("The script's name"), value: name, onChange: setName, required: true }),
    keep.error && h(Notice, { tone: "bad" }, keep.error),
  );
}

/** @param {{ story: import("../runs/story.js").Story }} props */
export function Afterwards({ story }) {
  const [isKeeping, setKeeping] = useState(false);
  const [result, setResult] = useState(
    /** @type {{ text: string, script?: string, isUndone?: boolean } | null} */ (null),
  );
  const undo = useAction(async () => setResult({ text: await api.post("ask/undo"), isUndone: true }));
  const redo = useAction(async () => setResult({ text: await api.post("ask/redo") }));
  if (!story.items.some((item) => item.type === "call" && ACTING_KINDS.includes(item.kind))) return null;
  /** @type {(script: string, text: string) => void} */
  const onKept = (script, text) => {
    setKeeping(false);
    setResult({ text, script });
  };
  const next = result?.script
    ? h(Button, { isSmall: true, href: url`/scripts/${result.script}` }, t("Open the script"))
    : result?.isUndone && h(Button, { isSmall: true, icon: "redo", action: redo }, t("Redo"));
  return h(
    "li",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h(Button, { isSmall: true, icon: "script", onClick: () => setKeeping(true) }, t("Keep as a script")),
      h(Button, { isSmall: true, icon: "undo", action: undo }, t("Undo the file changes")),
    ),
    result && h(Notice, { actions: next }, result.text),
    isKeeping && h(KeepDialog, { onKept, onClose: () => setKeeping(false) }),
  );
}
