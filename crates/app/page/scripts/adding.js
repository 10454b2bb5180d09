// The fields of a step that the user adds.

import { h, SelectField, TextField } from "../common/ui.js";
import { FileFields, fileOf } from "../export/file.js";
import { t } from "./texts.js";

/** @typedef {"click" | "set" | "key" | "expect" | "wait" | "export"} Verb */
/** @typedef {{ edit: "add", line: number, verb: Verb, name: string, value: string } & import("../export/file.js").FileChoice} AddForm */

/** What each kind of step is called, and the labels of the fields that it has.
 * @returns {Record<Verb, { title: string, name?: string, value?: string }>} */
function kinds() {
  return {
    click: { title: t("Click"), name: t("The text on the button") },
    set: { title: t("Fill in a field"), name: t("The text beside the field"), value: t("Value") },
    key: { title: t("Press a key"), value: t("The key, such as enter or ctrl+s") },
    expect: { title: t("Wait for a text to show"), name: t("The text") },
    wait: { title: t("Wait a while"), value: t("Seconds") },
    export: { title: t("Export a table") },
  };
}

/** The step in the form that the server takes. @param {AddForm} form */
export function stepOf(form) {
  const { verb, name, value } = form;
  if (verb === "export") return { do: verb, on: "table", value: fileOf(form) };
  const kind = kinds()[verb];
  return { do: verb, on: kind.name && JSON.stringify(name.trim()), value: kind.value && value };
}

/** @param {{ form: AddForm, steps: import("./file.js").Step[], change: (part: Partial<AddForm>) => unknown }} props */
export function AddFields({ form, steps, change }) {
  const kind = kinds()[form.verb];
  const section = steps.find(({ line }) => line === form.line)?.section;
  const places = steps
    .filter((step) => step.number > 0 && step.section === section)
    .map((step) => ({
      value: String(step.line),
      title: `${step.number}. ${step.title || step.actions[0]?.sentence}`,
    }));
  return [
    h(SelectField, {
      label: t("What the step does"),
      value: form.verb,
      options: Object.entries(kinds()).map(([value, { title }]) => ({ value, title })),
      onChange: (verb) => change({ verb: /** @type {Verb} */ (verb) }),
    }),
    kind.name &&
      h(TextField, {
        label: kind.name,
        value: form.name,
        required: true,
        hint: form.verb === "expect" ? undefined : t("Afterwards you can also point at it in your app."),
        onChange: (name) => change({ name }),
      }),
    kind.value &&
      h(TextField, {
        label: kind.value,
        value: form.value,
        required: form.verb !== "set",
        onChange: (value) => change({ value }),
      }),
    form.verb === "export" && [
      h(FileFields, { choice: form, change }),
      h("p", { class: "muted small" }, t("Afterwards, point at the table with the step's crosshairs.")),
    ],
    h(SelectField, {
      label: t("After the step"),
      value: String(form.line),
      options: places,
      onChange: (line) => change({ line: Number(line) }),
    }),
  ];
}
