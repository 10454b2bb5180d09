// The box in which a task is written.

import { api, Button, h, SelectField, useAction, useDraft, useEffect, useRef } from "../common/ui.js";
import { t } from "./texts.js";

export const DRAFT = "ask.text";

/** @param {{ isBusy: boolean, mode: string }} props */
export function Composer({ isBusy, mode }) {
  const [text, setText] = useDraft(DRAFT, "");
  const ref = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const isEmpty = text.trim() === "";
  useEffect(() => isEmpty || ref.current?.focus(), [isEmpty]);
  const send = useAction(async () => {
    if (isEmpty) return;
    await api.post("ask/send", text);
    setText("");
  });
  const stop = useAction(() => api.post("ask/stop"));
  const setMode = useAction((/** @type {string} */ mode) => api.post("ask/mode", mode));
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    // An input method takes Enter to confirm what it has composed.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send.run();
  }
  const options = [
    { value: "ask", title: t("Ask before changing files") },
    { value: "auto", title: t("Change files in the work folder unasked") },
    { value: "plan", title: t("Only look, and change nothing") },
  ];
  return h(
    "div",
    { class: "ask-composer" },
    h("textarea", {
      ref,
      rows: 2,
      value: text,
      "aria-label": t("What shall Deskhand do?"),
      placeholder: isBusy
        ? t("Add to the running task, or correct it.")
        : t("Describe the task. Enter sends it, and Shift+Enter starts a new line."),
      onInput: (event) => setText(event.currentTarget.value),
      onKeyDown,
    }),
    h(
      "div",
      { class: "row" },
      h(SelectField, {
        label: t("What runs without a question"),
        isBare: true,
        value: mode,
        options,
        onChange: setMode.run,
      }),
      h("span", { class: "grow" }),
      isBusy && h(Button, { kind: "danger", icon: "stop", action: stop }, t("Stop")),
      h(Button, { kind: "primary", icon: "up", action: send, disabled: isEmpty }, t("Send")),
    ),
  );
}
