// Buttons and the fields of forms.

import { useId } from "../vendor/hooks.mjs";
import { h } from "../vendor/preact.mjs";
import { Icon } from "./icons.js";
import { linkTo } from "./router.js";
import { Spinner } from "./status.js";

/** @typedef {import("../vendor/preact.mjs").Children} Children */

/**
 * @param {object} props
 * @param {"primary" | "danger" | "quiet"} [props.kind]
 * @param {import("./icons.js").IconName} [props.icon]
 * @param {string} [props.label] The name of a button that shows only an icon.
 * @param {() => unknown} [props.onClick]
 * @param {{ run: () => unknown, isBusy: boolean }} [props.action] What `useAction` returns, in place of `onClick`.
 * @param {string} [props.href] Makes it a link.
 * @param {boolean} [props.disabled]
 * @param {boolean} [props.isSmall]
 * @param {boolean} [props.isSubmit] Whether it submits its form, which then runs the action.
 * @param {Children} [props.children]
 */
export function Button({ kind, icon, label, onClick, action, href, disabled, isSmall, isSubmit, children }) {
  const classes = ["button", kind, isSmall && "compact", !children && "square"].filter(Boolean).join(" ");
  const shared = { class: classes, title: label, "aria-label": label };
  const content = [action?.isBusy ? h(Spinner, null) : icon && h(Icon, { name: icon }), children];
  if (href && !disabled) return h("a", { ...shared, ...linkTo(href) }, content);
  const press = isSubmit ? undefined : () => (action ? action.run() : onClick?.());
  const type = isSubmit ? "submit" : "button";
  return h("button", { ...shared, type, disabled, "aria-busy": action?.isBusy, onClick: press }, content);
}

/**
 * @typedef {object} FieldProps
 * @property {string} label
 * @property {string} value
 * @property {(value: string) => unknown} onChange
 * @property {string} [hint]
 * @property {boolean} [isBare] Whether only screen readers get the label.
 * @property {boolean} [disabled]
 * @property {boolean} [required]
 */

/**
 * Puts the label and the hint around a control, and gives that the attributes which all share.
 * @param {FieldProps} props
 * @param {(attributes: { id: string, value: string }) => Children} control
 */
function useField({ label, value, onChange, hint, isBare, disabled, required }, control) {
  const id = useId();
  /** @param {{ currentTarget: { value: string } }} event */
  const onInput = (event) => onChange(event.currentTarget.value);
  const attributes = { id, value, disabled, required, onInput, "aria-describedby": hint && `${id}-hint` };
  return h(
    "div",
    { class: "field" },
    h("label", { for: id, class: isBare ? "unseen" : undefined }, label),
    control(attributes),
    hint && h("p", { id: `${id}-hint`, class: "muted small" }, hint),
  );
}

/**
 * A line of text, or several if `rows` is given. `suggestions` are offered while the user types.
 * @param {FieldProps & { placeholder?: string, type?: string, rows?: number, suggestions?: string[] }} props
 */
export function TextField(props) {
  const { placeholder, type = "text", rows, suggestions } = props;
  return useField(props, (attributes) => {
    const shared = { ...attributes, placeholder, spellcheck: false };
    if (rows) return h("textarea", { ...shared, rows });
    const list = suggestions && `${attributes.id}-list`;
    return [
      h("input", { ...shared, type, list, autocomplete: "off" }),
      suggestions &&
        h(
          "datalist",
          { id: list },
          suggestions.map((value) => h("option", { value })),
        ),
    ];
  });
}

/** @param {FieldProps & { options: { value: string, title: string }[] }} props */
export function SelectField(props) {
  const options = props.options.map(({ value, title }) => h("option", { value }, title));
  return useField(props, (attributes) => h("select", attributes, options));
}

/** @param {{ label: string, checked: boolean, onChange: (checked: boolean) => unknown, disabled?: boolean }} props */
export function Checkbox({ label, checked, onChange, disabled }) {
  const box = h("input", {
    type: "checkbox",
    checked,
    disabled,
    onChange: (event) => onChange(event.currentTarget.checked),
  });
  return h("label", { class: "checkbox" }, box, label);
}

/** @param {{ label: string, tabs: { id: string, title: Children }[], current: string, onChange: (id: string) => unknown }} props */
export function Tabs({ label, tabs, current, onChange }) {
  /** @param {KeyboardEvent & { currentTarget: HTMLElement }} event */
  function onKeyDown({ key, currentTarget }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = (tabs.findIndex((tab) => tab.id === current) + step + tabs.length) % tabs.length;
    currentTarget.querySelectorAll("button")[next].focus();
    onChange(tabs[next].id);
  }
  const buttons = tabs.map(({ id, title }) =>
    h(
      "button",
      {
        type: "button",
        role: "tab",
        "aria-selected": id === current,
        tabIndex: id === current ? 0 : -1,
        onClick: () => onChange(id),
      },
      title,
    ),
  );
  return h("div", { class: "tabs", role: "tablist", "aria-label": label, onKeyDown }, buttons);
}
