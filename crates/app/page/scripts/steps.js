// A script's steps, each with its picture and its buttons.

import {
  Badge,
  Button,
  Card,
  h,
  Icon,
  Picture,
  url,
  useAction,
  useLayoutEffect,
  useRef,
} from "../common/ui.js";
import { t } from "./texts.js";
import { TrialResult } from "./trials.js";

/** @typedef {import("./file.js").Step} Step */
/** @typedef {import("./file.js").Action} Action */
/** @typedef {{ file: import("./file.js").File, trials: import("./trials.js").Trials, dialog: import("./dialogs.js").Dialogs }} Tools */

/** @type {Record<string, import("../common/ui.js").IconName>} */
const ICONS = {
  open: "screen",
  focus: "screen",
  close: "close",
  key: "keyboard",
  type: "keyboard",
  set: "edit",
  wait: "clock",
  expect: "eye",
  click: "pointer",
  export: "download",
};

/** @param {Step["section"]} section */
function sectionTitle(section) {
  return {
    Before: t("Once, before the first row"),
    Steps: t("For each row"),
    "On failure": t("After a row has failed"),
    After: t("Once, after the last row"),
    "If interrupted": t("After an interruption"),
  }[section];
}

/** Puts each `{{name}}` in a sentence into words. @param {string} sentence */
const withoutBraces = (sentence) =>
  sentence.replace(/\{\{([^{}]+)\}\}/g, (_, name) => t("this row's {name}", { name }));

/** @param {{ value: import("./file.js").Value, onClick: () => unknown }} props */
function ValueChip({ value, onClick }) {
  if (value.from === "secret")
    return h(Badge, null, h(Icon, { name: "key" }), t("Password, asked for each run"));
  if (value.from === "template")
    return h("code", null, value.text.replaceAll("{{today}}", t("(the day's date)")));
  // The recorder cannot tell whether 01/05/2026 has its day or its month first.
  const isUnclear =
    value.from === "column" &&
    value.kind === "text" &&
    /^\d{1,4}([-/.])\d\d?\1\d{1,4}$/.test(value.sample ?? "");
  const tone = value.from === "column" ? "info" : "plain";
  const text =
    value.from === "column"
      ? t("Column: {name}", { name: value.name })
      : t("Always: {text}", { text: value.text });
  return h(
    "button",
    {
      type: "button",
      class: `scripts-value ${isUnclear ? "warn" : tone}`,
      title:
        value.from === "column" && value.negate
          ? t("The app gave the recorded number a minus, as for an expense. So your table needs none.")
          : t("Choose where this value comes from"),
      onClick,
    },
    value.from === "column" && h(Icon, { name: "table" }),
    h(
      "span",
      { class: "clip" },
      text,
      value.from === "column" && value.sample && t(", such as {sample}", { sample: value.sample }),
      value.from === "column" && value.negate && t(", 100 as -100"),
      isUnclear && t(". A date? Choose its form"),
    ),
    h(Icon, { name: "edit" }),
  );
}

/** @param {{ step: Step, change: (edit: object) => unknown } & Tools} props */
function StepRow({ step, change, file, trials, dialog }) {
  const { line, number, actions, picture } = step;
  const title = step.title || actions[0]?.sentence || "";
  const targets = actions.filter((action) => action.has_target);
  /** @param {import("../common/ui.js").IconName} icon @param {string} label @param {() => unknown} onClick @param {boolean} [disabled] */
  const tool = (icon, label, onClick, disabled) =>
    h(Button, { kind: "quiet", isSmall: true, icon, label, onClick, disabled });
  /** @param {Action} action */
  const point = (action) =>
    tool("target", t("Point at the target again"), () => trials.pick(line, action.hint), trials.isBusy);
  /** @param {Action} action */
  function describe(action) {
    const parts = [
      action.sentence !== title && h("span", { class: "muted small" }, withoutBraces(action.sentence)),
      action.value && h(ValueChip, { value: action.value, onClick: () => dialog.value(step, action) }),
      targets.length > 1 && action.has_target && point(action),
    ];
    return parts.some(Boolean) && h("div", { class: "row wrap" }, parts);
  }
  const icon = h(Icon, { name: ICONS[actions[0]?.verb ?? ""] ?? (actions.length > 0 ? "script" : "model") });
  const small = { alt: title, isZoomable: true };
  return h(
    "li",
    { class: "scripts-step", "aria-label": title, style: { paddingLeft: `${12 + step.depth * 28}px` } },
    h("span", { class: "scripts-number muted" }, number || ""),
    h(
      "div",
      { class: "scripts-picture" },
      picture
        ? h(
            Picture,
            { ...small, key: picture, path: url`scripts/${file.outline.name}/pictures/${picture}` },
            icon,
          )
        : icon,
    ),
    h(
      "div",
      { class: "scripts-words" },
      h(
        "div",
        { class: "row wrap" },
        h("strong", null, title),
        step.commits && h(Badge, { tone: "good" }, t("Stores the row")),
      ),
      step.remark && h("p", { class: "muted small" }, step.remark),
      actions.length === 0 && h("div", null, h(Badge, { tone: "warn" }, t("Needs a model"))),
      actions.map(describe),
    ),
    number > 0 &&
      h(
        "div",
        { class: "scripts-tools" },
        tool("play", t("Try this step"), () => trials.run({ line, with_earlier: false }), trials.isBusy),
        targets.length === 1 ? point(targets[0]) : h("span", null),
        tool("edit", t("Rename this step"), () => dialog.step(step)),
        tool("up", t("Move up"), () => change({ edit: "move", line, down: false }), number === 1),
        tool("down", t("Move down"), () => change({ edit: "move", line, down: true }), number === step.of),
        tool("trash", t("Delete this step"), () => change({ edit: "delete", line })),
      ),
    h(TrialResult, { trials, line }),
  );
}

/** Says what the buttons of a step do, since they show only icons. */
export function Legend() {
  /** @type {[import("../common/ui.js").IconName, string][]} */
  const tools = [
    ["play", t("Try this step")],
    ["target", t("Point at the target again")],
    ["edit", t("Rename this step")],
    ["up", t("Move up")],
    ["down", t("Move down")],
    ["trash", t("Delete this step")],
  ];
  return h(
    "ul",
    { class: "scripts-legend muted small", "aria-hidden": true },
    tools.map(([name, label]) => h("li", { class: "row" }, h(Icon, { name }), label)),
  );
}

/** Gives each step a key that it keeps when it moves. @param {Step[]} steps */
function withKeys(steps) {
  const seen = new Map();
  return steps.map((step) => {
    const look = `${step.picture} ${step.actions.map((action) => action.sentence)}`;
    seen.set(look, (seen.get(look) ?? 0) + 1);
    return { key: `${look} ${seen.get(look)}`, step };
  });
}

/** Returns a function that notes the focus. After the next edit it is put back, or on a button nearby. @param {string} version */
function useKeptFocus(version) {
  const kept = useRef(/** @type {(Element | null | undefined)[]} */ ([]));
  useLayoutEffect(() => {
    const button = kept.current.map((place) =>
      place?.matches("li") ? place.querySelector(".scripts-tools button:enabled") : place,
    );
    /** @type {HTMLElement | undefined} */ (
      button.find((one) => one?.isConnected && one.matches("button:enabled"))
    )?.focus();
    kept.current = [];
  }, [version]);
  return () => {
    const row = document.activeElement?.closest("li");
    kept.current = [document.activeElement, row, row?.nextElementSibling, row?.previousElementSibling];
  };
}

/** @param {Tools} tools */
export function Steps(tools) {
  const { outline, edit } = tools.file;
  const keepFocus = useKeptFocus(outline.version);
  const { run: change } = useAction((/** @type {object} */ how) => {
    keepFocus();
    return edit(how);
  });
  const sections = [...new Set(outline.steps.map((step) => step.section))];
  /** @param {Step["section"]} section */
  const card = (section) => {
    const steps = withKeys(outline.steps.filter((step) => step.section === section));
    const last = steps.findLast(({ step }) => step.depth === 0 && step.number > 0)?.step;
    return h(
      Card,
      { key: section, isFlush: true, title: sections.length > 1 && sectionTitle(section) },
      h(
        "ol",
        { class: "scripts-steps" },
        steps.map((step) => h(StepRow, { ...tools, ...step, change })),
      ),
      last &&
        h(
          "div",
          { class: "scripts-add" },
          h(Button, { isSmall: true, icon: "plus", onClick: () => tools.dialog.add(last) }, t("Add a step")),
        ),
    );
  };
  return h("div", { class: "stack" }, sections.map(card));
}
