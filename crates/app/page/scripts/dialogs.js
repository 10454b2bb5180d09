// The dialogs that add or change a step, a value or the description. The open one is a draft, so a reload keeps it.

import {
  Button,
  Checkbox,
  Dialog,
  h,
  Notice,
  SelectField,
  TextField,
  useAction,
  useDraft,
} from "../common/ui.js";
import { AddFields, stepOf } from "./adding.js";
import { t } from "./texts.js";

/** @typedef {import("./file.js").Action} Action */
/** @typedef {import("./file.js").Step} Step */
/** @typedef {{ edit: "rename", line: number, title: string, commits: boolean | null }} StepForm */
/** @typedef {{ edit: "describe", description: string }} DescriptionForm */
/** @typedef {{ edit: "value", line: number, hint: number, isColumn: boolean, text: string, name: string, type: number, negate: boolean, types: Action["types"] }} ValueForm */
/** @typedef {StepForm | DescriptionForm | ValueForm | import("./adding.js").AddForm} Form */
/** @typedef {ReturnType<typeof useDialog>} Dialogs */

/** @param {import("./file.js").Outline} outline */
export function useDialog({ name, version, description }) {
  const [open, setOpen] = useDraft(
    `scripts.dialog.${name}`,
    /** @type {{ version: string, form: Form } | null} */ (null),
  );
  /** @param {Form} form */
  const show = (form) => setOpen({ version, form });
  return {
    open,
    setOpen,
    describe: () => show({ edit: "describe", description }),
    /** @param {Step} after */
    add: ({ line }) =>
      show({ edit: "add", line, verb: "click", name: "", value: "", file: "", isDated: true }),
    /** @param {Step} step */
    step: ({ line, title, commits, may_commit, actions }) =>
      show({
        edit: "rename",
        line,
        title: title || (actions[0]?.sentence ?? ""),
        commits: may_commit || commits ? commits : null,
      }),
    /** @param {Step} step @param {Action} action */
    value({ line }, { hint, value, types, sentence }) {
      const column = value?.from === "column" ? value : undefined;
      const type = types.findIndex(({ kind, format }) => kind === column?.kind && format === column.format);
      show({
        edit: "value",
        line,
        hint,
        isColumn: column !== undefined,
        text: value?.from === "fixed" ? value.text : (column?.sample ?? ""),
        // The sentence quotes the field's label.
        name: column?.name ?? sentence.match(/["“](.+)["”]/)?.[1] ?? "",
        type: Math.max(type, 0),
        negate: column?.negate ?? false,
        types,
      });
    },
  };
}

/** @param {{ form: ValueForm, change: (part: Partial<ValueForm>) => unknown }} props */
function ValueFields({ form: { isColumn, text, name, type, negate, types }, change }) {
  /** @param {boolean} value @param {string} label */
  const source = (value, label) =>
    h(
      "label",
      { class: "checkbox" },
      h("input", {
        type: "radio",
        name: "source",
        checked: isColumn === value,
        onChange: () => change({ isColumn: value }),
      }),
      label,
    );
  const options = types.map(({ kind, example }, index) => ({
    value: String(index),
    title: {
      text: t("Text, as the table has it"),
      number: t("A number, typed as {example}", { example }),
      date: t("A date, typed as {example}", { example }),
    }[kind],
  }));
  const entry = {
    value: text,
    onChange: (/** @type {string} */ text) => change({ text }),
    rows: text.includes("\n") ? 4 : undefined,
  };
  return [
    source(true, t("From a column of the table")),
    source(false, t("The same for every row")),
    isColumn
      ? [
          h(TextField, {
            label: t("The column's heading"),
            value: name,
            onChange: (name) => change({ name }),
            required: true,
          }),
          h(SelectField, {
            label: t("The column holds"),
            value: String(type),
            options,
            onChange: (type) => change({ type: Number(type) }),
            hint: t("Choose the form that your app wants. The table may write it in another way."),
          }),
          types[type].kind === "number" &&
            h(Checkbox, {
              label: t("Reverse the sign: 12.50 in the table is -12.50 in the app"),
              checked: negate,
              onChange: (negate) => change({ negate }),
            }),
          h(TextField, { ...entry, label: t("Sample value, for trying steps") }),
        ]
      : h(TextField, { ...entry, label: t("Value") }),
  ];
}

/** @param {ValueForm} form */
function sourceOf({ isColumn, text, name, type, negate, types }) {
  const { kind, format } = types[type];
  return isColumn
    ? {
        from: "column",
        name: name.trim(),
        sample: text || null,
        kind,
        format,
        negate: negate && kind === "number",
      }
    : { from: "fixed", text };
}

/** @param {{ file: import("./file.js").File, open: NonNullable<Dialogs["open"]>, setOpen: Dialogs["setOpen"] }} props */
function OpenDialog({ file, open: { version, form }, setOpen }) {
  const onClose = () => setOpen(null);
  /** @param {object} part */
  const change = (part) => setOpen({ version, form: { ...form, ...part } });
  const save = useAction(
    async () => {
      const value = form.edit === "value" && { value: sourceOf(form) };
      const step = form.edit === "add" && { step: stepOf(form) };
      await file.edit({ ...form, ...value, ...step }, version);
      onClose();
    },
    { quiet: true },
  );
  const title = {
    add: t("Add a step"),
    rename: t("Rename this step"),
    describe: t("Change the description"),
    value: t("Where does this value come from?"),
  }[form.edit];
  const actions = [
    h(Button, { onClick: onClose }, t("Cancel")),
    h(Button, { kind: "primary", isSubmit: true, action: save }, t("Save")),
  ];
  return h(
    Dialog,
    { title, onClose, onSubmit: save.run, actions },
    form.edit === "add" && h(AddFields, { form, steps: file.outline.steps, change }),
    form.edit === "value" && h(ValueFields, { form, change }),
    form.edit === "describe" &&
      h(TextField, {
        label: t("What the script does"),
        value: form.description,
        rows: 3,
        onChange: (description) => change({ description }),
      }),
    form.edit === "rename" && [
      h(TextField, {
        label: t("What the step does"),
        value: form.title,
        required: true,
        onChange: (title) => change({ title }),
      }),
      form.commits !== null && [
        h(Checkbox, {
          label: t("This step stores the row"),
          checked: form.commits,
          onChange: (commits) => change({ commits }),
        }),
        h(
          "p",
          { class: "muted small" },
          t(
            "A row that fails before this step is run again. One that fails after it is left for you to check, so that it is never entered twice.",
          ),
        ),
      ],
    ],
    save.error && h(Notice, { tone: "bad" }, save.error),
  );
}

/** @param {{ file: import("./file.js").File, dialog: Dialogs }} props */
export function EditDialog({ file, dialog: { open, setOpen } }) {
  return open && h(OpenDialog, { file, open, setOpen });
}
