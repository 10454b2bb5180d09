// What the three lists of the settings share.

import {
  api,
  Button,
  Card,
  confirm,
  Dialog,
  Empty,
  h,
  Icon,
  Loaded,
  Notice,
  useAction,
} from "../common/ui.js";
import { t } from "./texts.js";

/** @typedef {import("../common/ui.js").Children} Children */
/** @typedef {import("../common/ui.js").IconName} IconName */

/**
 * A list with a button that adds to it. Its children are dialogs.
 * @param {object} props
 * @param {import("../common/hooks.js").Load<unknown>} props.load
 * @param {Children[]} props.rows
 * @param {{ icon: IconName, title: string, text: string }} props.empty Its text also stands above a list that has rows.
 * @param {string} props.addTitle
 * @param {() => unknown} props.onAdd
 * @param {Children} [props.children]
 */
export function Section({ load, rows, empty, addTitle, onAdd, children }) {
  const add = h(Button, { kind: "primary", icon: "plus", onClick: onAdd }, addTitle);
  const list = [
    h("div", { class: "row" }, h("p", { class: "muted grow" }, empty.text), add),
    h(Card, { isFlush: true }, h("ul", { class: "list" }, rows)),
  ];
  return h(Loaded, { load }, rows.length > 0 ? list : h(Card, null, h(Empty, empty, add)), children);
}

/** A row, whose children are its buttons. `result` shows below it.
 * @param {{ icon: IconName, title: string, badge?: Children, detail: string, result?: Children, children?: Children }} props */
export function Row({ icon, title, badge, detail, result, children }) {
  return h(
    "li",
    { class: "wrap", "aria-label": title },
    h("span", { class: "tile plain" }, h(Icon, { name: icon })),
    h(
      "div",
      { class: "grow" },
      h("p", { class: "row" }, h("b", { class: "clip" }, title), badge),
      h("p", { class: "muted small clip" }, detail),
    ),
    children,
    result && h("div", { class: "full" }, result),
  );
}

/** @param {{ name: string, path: string, onRemoved: () => void }} props */
export function RemoveButton({ name, path, onRemoved }) {
  const remove = useAction(async () => {
    const text = t("It is taken out of the settings, with any key or password that it has.");
    if (!(await confirm({ title: t("Remove {name}?", { name }), text, yes: t("Remove"), isDanger: true })))
      return;
    await api.delete(path);
    onRemoved();
  });
  return h(Button, {
    kind: "quiet",
    isSmall: true,
    icon: "trash",
    label: t("Remove {name}", { name }),
    action: remove,
  });
}

/** A dialog that runs `submit`, and shows its failure.
 * @param {{ title: string, submitTitle: string, submit: () => Promise<unknown>, waiting?: string, onClose: () => void, children?: Children }} props */
export function FormDialog({ title, submitTitle, submit, waiting, onClose, children }) {
  const action = useAction(submit, { quiet: true });
  const actions = [
    h("p", { class: "grow muted small", role: "status" }, action.isBusy && waiting),
    h(Button, { onClick: onClose }, t("Cancel")),
    h(Button, { kind: "primary", isSubmit: true, action }, submitTitle),
  ];
  const failure =
    action.error &&
    h("div", { ref: (box) => box?.scrollIntoView() }, h(Notice, { tone: "bad" }, action.error));
  return h(Dialog, { title, onClose, onSubmit: action.run, actions }, children, failure);
}
