// Components that say how things stand.

import { h } from "../vendor/preact.mjs";
import { Icon } from "./icons.js";
import { t } from "./texts.js";

/** @typedef {import("../vendor/preact.mjs").Children} Children */
/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/** @type {Record<Tone, import("./icons.js").IconName>} */
const TONE_ICONS = { good: "done", warn: "warning", bad: "failed", info: "info", plain: "info" };

/** @param {{ tone?: Tone, children?: Children }} props */
export function Badge({ tone = "plain", children }) {
  return h("span", { class: `badge ${tone}` }, children);
}

/** @param {{ tone?: Tone, title?: string, actions?: Children, children?: Children }} props */
export function Notice({ tone = "info", title, actions, children }) {
  return h(
    "div",
    { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" },
    h(Icon, { name: TONE_ICONS[tone] }),
    h("div", { class: "grow" }, title && h("strong", null, title), children && h("div", null, children)),
    actions && h("div", { class: "row" }, actions),
  );
}

/**
 * Stands where there is nothing yet, and says what to do. Its children are the buttons for that.
 * @param {{ icon: import("./icons.js").IconName, title: string, text?: string, children?: Children }} props
 */
export function Empty({ icon, title, text, children }) {
  return h(
    "div",
    { class: "empty" },
    h("span", { class: "tile" }, h(Icon, { name: icon })),
    h("h2", null, title),
    text && h("p", { class: "muted" }, text),
    children && h("div", { class: "row" }, children),
  );
}

export function Spinner() {
  return h("span", { class: "spinner", "aria-hidden": true });
}

/** @param {{ text?: string }} props */
export function Waiting({ text = t("Loading…") }) {
  return h("p", { class: "waiting row muted", role: "status" }, h(Spinner, null), text);
}

/** @param {{ value: number, max: number, label: string }} props */
export function Progress({ value, max, label }) {
  return h("progress", { value, max: Math.max(max, 1), "aria-label": label });
}
