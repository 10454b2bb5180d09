// Dialogs, which hold the focus until they close.

import { useId, useLayoutEffect, useRef } from "../vendor/hooks.mjs";
import { h } from "../vendor/preact.mjs";
import { Button } from "./controls.js";
import { Store } from "./store.js";
import { t } from "./texts.js";

/** @typedef {import("../vendor/preact.mjs").Children} Children */

/**
 * Is open while it is drawn. Its content is a form: Enter, or a button with `isSubmit`, calls `onSubmit`.
 * @param {{ title: string, onClose: () => unknown, onSubmit?: () => unknown, actions?: Children, isWide?: boolean, children?: Children }} props
 */
export function Dialog({ title, onClose, onSubmit, actions, isWide, children }) {
  const [ref, id] = [useRef(/** @type {HTMLDialogElement | null} */ (null)), useId()];
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing it gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  /** @type {(act?: () => unknown) => (event: Event) => void} */
  const instead = (act) => (event) => {
    if (event.target !== event.currentTarget) return;
    event.preventDefault();
    act?.();
  };
  return h(
    "dialog",
    { ref, class: isWide ? "dialog wide" : "dialog", "aria-labelledby": id, onCancel: instead(onClose) },
    h(
      "form",
      { onSubmit: instead(onSubmit) },
      h("h2", { id }, title),
      h("div", { class: "content stack" }, children),
      actions && h("footer", { class: "row" }, actions),
      h(Button, { kind: "quiet", icon: "close", label: t("Close"), onClick: onClose }),
    ),
  );
}

/** @typedef {{ title: string, text?: string, yes: string, isDanger?: boolean }} Confirmation */

const pending = new Store(
  /** @type {(Confirmation & { resolve: (isConfirmed: boolean) => void }) | null} */ (null),
);

/**
 * Asks the user, and gives whether they pressed the button named `yes`.
 * @param {Confirmation} confirmation
 * @returns {Promise<boolean>}
 */
export function confirm(confirmation) {
  pending.value?.resolve(false);
  return new Promise((resolve) => pending.set({ ...confirmation, resolve }));
}

/** Draws what `confirm` asks. */
export function Confirmations() {
  const open = pending.use();
  if (!open) return null;
  /** @param {boolean} isConfirmed */
  const answer = (isConfirmed) => () => {
    pending.set(null);
    open.resolve(isConfirmed);
  };
  const actions = [
    h(Button, { onClick: answer(false) }, t("Cancel")),
    h(Button, { kind: open.isDanger ? "danger" : "primary", onClick: answer(true) }, open.yes),
  ];
  return h(
    Dialog,
    { title: open.title, onClose: answer(false), actions },
    open.text && h("p", { class: "lines" }, open.text),
  );
}
