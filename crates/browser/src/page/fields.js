// Fields: the browser's own, and the dropdowns, pickers and switches that pages build around them.

import {
  ancestry,
  classOf,
  elementAt,
  focusedElement,
  idOf,
  isHidden,
  squeeze,
  styleOf,
  textsIn,
} from "./dom.js";
import { editorText } from "./editor.js";
import { bareLabel, FIELDS, followingLabel, givenName, nearbyLabel, ownLabel } from "./names.js";

/** @typedef {{ role: string, name: string, value?: string, placeholder?: string, note?: string, states: string[] }} Field */

/** The forms of the inputs that take a value only by script, since their parts differ with the language. */
export const SCRIPTED_INPUTS = new Map([
  ["date", "2026-12-31"],
  ["time", "23:59"],
  ["datetime-local", "2026-12-31T23:59"],
  ["month", "2026-12"],
  ["week", "2026-W52"],
  ["color", "#ff8800"],
  ["range", "50"],
]);
const MAX_VALUE_LENGTH = 100_000;
const MAX_LISTED_OPTIONS = 15;
const DROPDOWN_CLASS =
  /(dropdown|select)[-_]*(trigger|toggle|btn|button|selected|header|display|wrapper|box)\b|(^|\s)(selection|(custom-)?select)(\s|$)/i;
const SWITCH_CLASS = /(^|[\s_-])(toggle|switch)([-_](switch|track|control))?($|\s)/i;
const ON_CLASS = /(^|[\s_-])(active|on|checked|selected|enabled|clicked|current)($|\s)/i;

/** @param {Element} element */
function hasFrame(element) {
  const style = getComputedStyle(element);
  return (
    style.boxShadow !== "none" ||
    (Number.parseFloat(style.borderBottomWidth) > 0 && style.borderTopStyle !== "none")
  );
}

/** @param {Element} element */
function isTiny(element) {
  const { width, height } = element.getBoundingClientRect();
  return width <= 2 || height <= 2;
}

/** Whether `input` is the text box of a dropdown that the page has built. @param {HTMLInputElement} input */
function isDropdown(input) {
  if (isPicker(input) || !["text", "search"].includes(input.type)) return false;
  const hasClass = () =>
    ancestry(input, 4).some((outer) =>
      /(^|[\s_-])(select|cascader|autocomplete|typeahead)($|[\s_-])/i.test(classOf(outer)),
    );
  return input.matches("[role=combobox],[aria-haspopup=listbox],[aria-autocomplete=list]") || hasClass();
}

/** Whether `input` opens a calendar or a clock. @param {HTMLInputElement} input */
function isPicker(input) {
  const hasClass = () =>
    ancestry(input, 3).some((outer) =>
      /(date|time|range)[-_]?(picker|editor)|ant-picker/i.test(classOf(outer)),
    );
  return (
    input.type === "text" &&
    !input.matches(".ant-select *") &&
    (input.ariaHasPopup === "dialog" || hasClass())
  );
}

/** The element that a person takes for `field`, which may itself be hidden or a mere caret. @param {Element} field */
export function drawnBox(field) {
  if (!(field instanceof HTMLInputElement)) return field;
  if (isDropdown(field)) {
    const isAlone = (/** @type {Element} */ outer) => outer.querySelectorAll(FIELDS).length <= 1;
    return ancestry(field, 6).filter(isAlone).find(hasFrame) ?? field;
  }
  const style = getComputedStyle(field);
  const isSeen = !isTiny(field) && style.opacity !== "0" && style.pointerEvents !== "none";
  if (isSeen || !["checkbox", "radio", "file"].includes(field.type)) return field;
  const label = [...(field.labels ?? [])].find((one) => !isTiny(one));
  const wrapper = ancestry(field, 4).find((outer) => outer !== field && !isTiny(outer));
  const isOwn = wrapper?.querySelectorAll(FIELDS).length === 1 && wrapper !== document.body;
  return (label?.contains(field) ? label : isOwn ? wrapper : label) ?? field;
}

/** The drawn box and the text box of each dropdown that the page has built in `root`. @param {ParentNode} root @returns {[Element, HTMLInputElement][]} */
export function dropdownsIn(root) {
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (
    root.querySelectorAll("input:is([type=text],[type=search],:not([type]))")
  );
  return [...inputs].filter(isDropdown).map((input) => [drawnBox(input), input]);
}

/** The options of one of the browser's own dropdowns, which it draws outside the page. @param {HTMLSelectElement} select */
export function optionsOf(select) {
  return [...select.options].map((option) => {
    const states = Object.entries({ OFFSCREEN: true, SELECTED: option.selected, DISABLED: option.disabled });
    return {
      key: String(idOf(option)),
      role: "option",
      name: squeeze(option.label),
      states: states.filter(([, holds]) => holds).map(([name]) => name),
    };
  });
}

/** The open lists that a dropdown keeps inside its own element, and draws beyond it. @param {Element} box */
export function listsIn(box) {
  const own = box.getBoundingClientRect();
  return [...box.querySelectorAll(":scope > *, :scope > * > *")].filter((part) => {
    const { top, bottom } = part.childElementCount ? part.getBoundingClientRect() : own;
    return (
      bottom > top &&
      (bottom > own.bottom + 8 || top < own.top - 8) &&
      getComputedStyle(part).position !== "static"
    );
  });
}

/** Whether a list floats just below `box`, as one that it has opened does. @param {Element} box */
function hasListBelow(box) {
  const { x, bottom, width } = box.getBoundingClientRect();
  const below = elementAt(x + Math.min(width / 2, 40), bottom + 14);
  const floats = (/** @type {Element} */ one) =>
    !one.contains(box) && /absolute|fixed/.test(getComputedStyle(one).position);
  const list = below && ancestry(below, 8).findLast(floats);
  const place = list?.getBoundingClientRect();
  return (
    !!place &&
    Math.abs(place.top - bottom) <= 14 &&
    Math.abs(place.x - x) <= 40 &&
    place.height > 24 &&
    !!list?.textContent
  );
}

/** What a dropdown shows as chosen. @param {Element} box */
function choicesIn(box) {
  // Element Plus draws the choice in its placeholder, which is transparent while there is none.
  const isPlaceholder = (/** @type {Element} */ part) =>
    /placeholder|default text/.test(classOf(part)) &&
    !part.matches(".el-select__placeholder:not(.is-transparent)");
  const lists = listsIn(box);
  const texts = textsIn(
    box,
    (part) =>
      lists.includes(part) ||
      part.ariaHidden === "true" ||
      isPlaceholder(part) ||
      part.matches("[role=listbox]"),
  );
  return texts.map((text) => text.replace(/\s*[▾▼▴▲⌄×✕]$/, "")).filter(Boolean);
}

/** The role of `element` if it is a field, or else nothing. @param {Element} element @param {boolean} isClickable */
export function fieldRole(element, isClickable) {
  if (
    !isClickable &&
    !element.matches(`${FIELDS},[contenteditable=plaintext-only],[aria-haspopup=listbox]`) &&
    document.designMode === "off"
  )
    return "";
  const given = element.getAttribute("role");
  if (element instanceof HTMLInputElement) {
    if (["button", "submit", "reset", "image", "hidden"].includes(element.type)) return "";
    if (
      given === "switch" ||
      (element.type === "checkbox" && ancestry(element, 2).some((one) => SWITCH_CLASS.test(classOf(one))))
    )
      return "switch";
    const roles = {
      checkbox: "checkbox",
      radio: "radiobutton",
      range: "slider",
      number: "incrementor",
      file: "button",
    };
    const role = /** @type {Record<string, string>} */ (roles)[element.type];
    return role ?? (given === "spinbutton" ? "incrementor" : isDropdown(element) ? "combobox" : "textfield");
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "" : "combobox";
  if (element instanceof HTMLTextAreaElement) return "textfield";
  if (element instanceof HTMLElement && element.isContentEditable) return "textfield";
  if (given === "radio") return "radiobutton";
  if (given === "checkbox" || given === "switch" || given === "slider") return given;
  const hasChoice = () =>
    element.querySelector("select,input[type=hidden]") ||
    (squeeze(element.textContent) && nearbyLabel(element));
  const isTrigger =
    given === "combobox" ||
    element.ariaHasPopup === "listbox" ||
    (isClickable && DROPDOWN_CLASS.test(classOf(element)) && hasChoice());
  const isShown = (/** @type {Element} */ field) =>
    !isHidden(field, styleOf(field)) && !ancestry(field, 2).some(isTiny);
  if (isTrigger && ![...element.querySelectorAll("input:not([type=hidden]),select")].some(isShown))
    return "combobox";
  const isSwitch =
    isClickable &&
    SWITCH_CLASS.test(classOf(element)) &&
    !squeeze(element.textContent) &&
    !element.querySelector("input,svg,i,img");
  return isSwitch && element.clientWidth > element.clientHeight * 1.3 ? "switch" : "";
}

/** Whether `element` is drawn as chosen, in a page that says so only by a class. @param {Element} element */
export function hasOnClass(element) {
  return ON_CLASS.test(classOf(element));
}

/** Whether `element` is drawn as disabled, in a page that says so only by a class. @param {Element} element */
export function hasDisabledClass(element) {
  return /(^|[\s_-])disabled($|\s)/.test(classOf(element));
}

/** @param {Element} field @param {string} role @param {Element} box */
function fieldName(field, role, box) {
  const isBox = role === "checkbox" || role === "radiobutton";
  const content = isBox && !(field instanceof HTMLInputElement) ? textsIn(field)[0] : "";
  const name = ownLabel(field) || content || bareLabel(givenName(field));
  if (isBox) return name || followingLabel(box) || squeeze(field.getAttribute("title"));
  const fallbacks = ["placeholder", "title", "name", "id"].map((attribute) =>
    squeeze(field.getAttribute(attribute)),
  );
  // A slider's own label is often only its range.
  const nearby = () =>
    nearbyLabel(
      role === "slider"
        ? (field.closest("[class*=slider]:has([role=slider]) > [class*=runway], .ant-slider") ?? box)
        : box,
    );
  const seen =
    role === "slider" && !(field instanceof HTMLInputElement) ? nearby() || name : name || nearby();
  return seen || (role === "switch" ? followingLabel(box) : "") || (fallbacks.find(Boolean) ?? "");
}

/** @param {Element} element @param {string} role @param {Element} box @returns {Field} */
export function describeField(element, role, box) {
  /** @type {Field} */
  const field = { role, name: fieldName(element, role, box), states: [] };
  const input = /** @type {HTMLInputElement} */ (element);
  const isNative = element.matches("input,textarea");
  if (role === "checkbox" || role === "radiobutton" || role === "switch") {
    const checked = element.ariaChecked ?? String(isNative ? input.checked : hasOnClass(element));
    field.states.push("CHECKABLE");
    if (checked === "mixed" || input.indeterminate) field.states.push("MIXED");
    else if (checked === "true") field.states.push("CHECKED");
    return field;
  }
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].map((option) => squeeze(option.label));
    const rest = labels.splice(MAX_LISTED_OPTIONS).length;
    field.value = squeeze(element.selectedOptions[0]?.label);
    field.note = `options: ${labels.join(" | ")}${rest ? ` and ${rest} more` : ""}`;
  } else if (role === "combobox") {
    field.value = [...(box === element && isNative ? [] : choicesIn(box)), isNative ? input.value : ""]
      .filter(Boolean)
      .join(", ");
    if (isNative && !input.readOnly) field.states.push("EDITABLE");
    const list = document.getElementById(element.getAttribute("aria-controls") ?? "");
    if (
      [list?.parentElement?.closest("[class*=multi]"), ...ancestry(box, 2)].some(
        (one) => one && /multi/i.test(classOf(one)),
      )
    )
      field.states.push("MULTISELECT");
  } else if (input.type === "file") {
    field.states.push("TAKES_FILES");
    field.value = [...(input.files ?? [])].map((file) => file.name).join(", ");
  } else if (input.type === "password") {
    field.states.push("SECURE");
    field.value = "•".repeat([...input.value].length);
  } else if (role === "slider" && !isNative) {
    field.value = element.ariaValueNow ?? "";
  } else {
    const text = isNative ? input.value : editorText(element).text;
    field.value = text.slice(0, MAX_VALUE_LENGTH);
    if (text.length > MAX_VALUE_LENGTH) field.states.push("TRUNCATED");
    if (!(element instanceof HTMLInputElement)) field.states.push("MULTILINE");
    const hidden = element.scrollHeight - element.clientHeight;
    const scrolled = hidden > 4 ? `, scrolled ${Math.round((element.scrollTop / hidden) * 100)}%` : "";
    if (element.localName === "textarea") field.note = `textarea${scrolled}`;
    const picks = element instanceof HTMLInputElement && isPicker(element);
    if (picks || SCRIPTED_INPUTS.has(input.type)) field.states.push("PICKER");
    // Ant Design's picker is read-only until it is clicked, and drops a text that is left without Enter.
    if (picks && element.closest(".ant-picker")) field.states.push("NEEDS_ENTER");
    else if (input.readOnly) field.states.push("READONLY");
  }
  const mayHaveList = isNative
    ? element === focusedElement() && !field.states.includes("PICKER")
    : role === "combobox" && element.localName !== "select";
  if (mayHaveList && element.ariaExpanded === null && hasListBelow(box)) field.states.push("EXPANDED");
  field.placeholder = squeeze(element.getAttribute("placeholder") ?? element.ariaPlaceholder) || undefined;
  if (SCRIPTED_INPUTS.has(input.type))
    field.note = `a ${input.type}, written as ${SCRIPTED_INPUTS.get(input.type)}`;
  if (input.type === "range") field.note = `${input.min || 0} to ${input.max || 100}`;
  const isMarked = () =>
    ancestry(box, 6).some((outer) => outer.matches(".is-required")) ||
    input.labels?.[0]?.matches("[class*=required]");
  if (input.required || element.ariaRequired === "true" || isMarked()) field.states.push("REQUIRED");
  if (element !== focusedElement() || !input.value) {
    if (element.matches(":user-invalid")) field.note = `invalid: ${input.validationMessage}`;
  }
  return field;
}
