// The parts that a page is laid out with.

import { h } from "../vendor/preact.mjs";
import { Button } from "./controls.js";
import { Notice, Waiting } from "./status.js";
import { t } from "./texts.js";

/** @typedef {import("../vendor/preact.mjs").Children} Children */

/**
 * An area's page. `lead` says what it is for, and `back` is the address of the page above it.
 * @param {{ title: string, lead?: Children, actions?: Children, back?: string, isWide?: boolean, children?: Children }} props
 */
export function Page({ title, lead, actions, back, isWide, children }) {
  return h(
    "div",
    { class: isWide ? "page wide" : "page" },
    h(
      "header",
      { class: "row" },
      back && h(Button, { kind: "quiet", icon: "back", label: t("Back"), href: back }),
      h("div", { class: "grow" }, h("h1", null, title), lead && h("div", { class: "muted" }, lead)),
      actions && h("div", { class: "row" }, actions),
    ),
    children,
  );
}

/**
 * With `isFlush` the content reaches the edges, as a list or a table should.
 * @param {{ title?: Children, actions?: Children, isFlush?: boolean, children?: Children }} props
 */
export function Card({ title, actions, isFlush, children }) {
  return h(
    "section",
    { class: "card" },
    (title || actions) && h("header", { class: "row" }, h("h2", { class: "grow" }, title), actions),
    h("div", { class: isFlush ? "flush" : "content stack" }, children),
  );
}

/**
 * Shows its children once `load` has a value, and until then a spinner or the error.
 * @param {{ load: import("./hooks.js").Load<unknown>, children?: Children }} props
 */
export function Loaded({ load, children }) {
  if (load.error === undefined) return load.value === undefined ? h(Waiting, null) : children;
  const retry = h(Button, { isSmall: true, onClick: load.reload }, t("Try again"));
  return h(Notice, { tone: "bad", actions: retry }, load.error);
}
