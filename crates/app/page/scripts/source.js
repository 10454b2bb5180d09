// A script as the Markdown that it is.

import { Button, confirm, h, Notice, TextField, toast, useAction, useDraft } from "../common/ui.js";
import { t } from "./texts.js";

/** @param {{ file: import("./file.js").File }} props */
export function Source({ file: { outline, edit } }) {
  const [draft, setDraft] = useDraft(
    `scripts.text.${outline.name}`,
    /** @type {{ version: string, text: string } | null} */ (null),
  );
  const { version, text } = draft ?? outline;
  const isBehind = version !== outline.version;
  const save = useAction(async () => {
    await edit({ edit: "text", text }, version);
    setDraft(null);
    toast(t("Saved."));
  });
  async function discard() {
    if (await confirm({ title: t("Discard your unsaved text?"), yes: t("Discard"), isDanger: true }))
      setDraft(null);
  }
  const merged = h(
    Button,
    { isSmall: true, onClick: () => setDraft({ version: outline.version, text }) },
    t("I have carried the changes over"),
  );
  return h(
    "div",
    { class: "stack scripts-source" },
    isBehind &&
      h(
        Notice,
        { tone: "warn", title: t("The file has changed since you began this text"), actions: merged },
        t(
          "So your text cannot be saved over it. Carry its changes over into your text, or discard your text.",
        ),
        h("details", null, h("summary", null, t("The file as it is now")), h("pre", null, outline.text)),
      ),
    h(
      "div",
      { class: "row" },
      h("span", { class: "grow muted small clip", title: outline.path }, outline.path),
      draft && h(Button, { onClick: discard }, t("Discard")),
      h(Button, { kind: "primary", action: save, disabled: !draft || isBehind }, t("Save")),
    ),
    h(TextField, {
      label: t("The script's text"),
      isBare: true,
      rows: 18,
      value: text,
      onChange: (text) => setDraft({ version, text }),
    }),
  );
}
