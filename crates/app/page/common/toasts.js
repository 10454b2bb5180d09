// Short messages that show over the page for a while.

import { useLayoutEffect, useRef } from "../vendor/hooks.mjs";
import { h } from "../vendor/preact.mjs";
import { Button } from "./controls.js";
import { Notice } from "./status.js";
import { Store } from "./store.js";
import { t } from "./texts.js";

const SHOWN_MS = 5000;
/** A failure takes longer to read. */
const FAILURE_SHOWN_MS = 20_000;
const MAX_SHOWN = 3;

/** @typedef {{ text: string, tone: import("./status.js").Tone }} Toast */

const toasts = new Store(/** @type {Toast[]} */ ([]));

/** @param {Toast} shown */
const dismiss = (shown) => toasts.set(toasts.value.filter((other) => other !== shown));

/** @param {string} text @param {import("./status.js").Tone} [tone] */
export function toast(text, tone = "good") {
  const shown = { text, tone };
  const failures = toasts.value.filter((other) => other.tone === "bad" && other.text !== text);
  toasts.set([...failures, shown].slice(-MAX_SHOWN));
  setTimeout(() => dismiss(shown), tone === "bad" ? FAILURE_SHOWN_MS : SHOWN_MS);
}

export function Toasts() {
  const [all, ref] = [toasts.use(), useRef(/** @type {HTMLDivElement | null} */ (null))];
  // The popover that was shown last lies on top, even of a dialog.
  useLayoutEffect(() => {
    ref.current?.togglePopover(false);
    ref.current?.togglePopover(all.length > 0);
  }, [all]);
  const notices = all.map((shown) => {
    const actions = h(Button, {
      kind: "quiet",
      isSmall: true,
      icon: "close",
      label: t("Close"),
      onClick: () => dismiss(shown),
    });
    return h(Notice, { key: shown.text, tone: shown.tone, actions }, shown.text);
  });
  return h("div", { ref, class: "toasts", popover: "manual" }, notices);
}
