// A question of the gate, a script or a server.

import {
  Button,
  h,
  Icon,
  TextField,
  useAction,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "../common/ui.js";
import { Diff } from "./text.js";
import { t } from "./texts.js";

/** @typedef {{ title: string, detail: string, always?: string, wants?: "approval" | "text" | "secret" }} Question */
/** @typedef {{ answer: "once" | "always" | "no", text: string }} Reply */

/**
 * Lies over the page and leaves it usable, so that the user can look at the steps before answering. A question with no
 * `wants` is another process's, which takes only yes or no.
 * @param {{ question: Question, onAnswer: (reply: Reply) => Promise<unknown> }} props
 */
export function QuestionPanel({ question: { title, detail, always, wants }, onAnswer }) {
  const [ref, id] = [useRef(/** @type {HTMLDialogElement | null} */ (null)), useId()];
  const [text, setText] = useState("");
  const wantsText = wants === "text" || wants === "secret";
  const reply = useAction((/** @type {Reply["answer"]} */ answer) => onAnswer({ answer, text }));
  useLayoutEffect(() => {
    const panel = ref.current;
    // Only another modal dialog can be used while one is open.
    if (document.querySelector("dialog:modal")) panel?.showModal();
    else panel?.show();
    // No button gets the focus, since a key that was meant for something else must not approve.
    if (!wantsText) panel?.focus();
    return () => panel?.close();
  }, []);
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    reply.run(wantsText ? "once" : "no");
  }
  const reason = t("If you deny it, say what to do instead (optional)");
  const field = wantsText
    ? { label: t("Your answer"), type: wants === "secret" ? "password" : "text" }
    : { label: reason, placeholder: reason };
  return h(
    "dialog",
    {
      ref,
      class: "question",
      role: "alertdialog",
      tabIndex: -1,
      "aria-labelledby": id,
      onCancel: () => reply.run("no"),
    },
    h(
      "form",
      { class: "stack", onSubmit },
      h(
        "header",
        { class: "row" },
        h("span", { class: "tile warn" }, h(Icon, { name: "question" })),
        h(
          "div",
          { class: "grow" },
          h("p", { class: "muted small" }, t("Deskhand needs your answer")),
          h("h2", { id }, title),
        ),
      ),
      detail && (detail.startsWith("@@") ? h(Diff, { text: detail }) : h("pre", { tabIndex: 0 }, detail)),
      wants && h(TextField, { ...field, isBare: true, value: text, onChange: setText }),
      h(
        "footer",
        { class: "row wrap" },
        h(
          "p",
          { class: "grow muted small" },
          wants && always && t("“Always” covers: {scope}", { scope: always }),
        ),
        h(Button, { onClick: () => reply.run("no") }, t("Deny")),
        wants && always && h(Button, { onClick: () => reply.run("always") }, t("Always approve")),
        h(
          Button,
          { kind: "primary", icon: "check", onClick: () => reply.run("once") },
          wantsText ? t("Send") : t("Approve"),
        ),
      ),
    ),
  );
}
