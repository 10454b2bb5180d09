// Where each of the script's values comes from, and the options of a run.

import {
  api,
  Button,
  Card,
  Checkbox,
  confirm,
  h,
  SelectField,
  TextField,
  url,
  useAction,
  useDraft,
  useLayoutEffect,
} from "../common/ui.js";
import { t } from "./texts.js";

/** @import { Batch, Choices, Parameter, Table, View } from "./types.js" */

const FIXED = "fixed";

/**
 * Counts a default as missing until the user has chosen it. That of a recording is the value of the one recorded row,
 * which must not go into every row of a table unseen.
 * @param {View} view
 * @param {Choices} choices
 * @returns {View}
 */
export function withoutDefaults(view, { values = {}, defaults = [] }) {
  /** @param {Parameter} parameter */
  const isUnchosen = ({ name, source, value }) =>
    source === "fixed" && value && !Object.hasOwn(values, name) && !defaults.includes(name);
  const parameters = view.parameters.map((own) =>
    view.table && isUnchosen(own) ? { ...own, source: /** @type {const} */ ("missing") } : own,
  );
  return { ...view, parameters };
}

/**
 * The parameter of every column, with the choices that the preview has yet to show. An unused column has an empty one.
 * @param {Batch} batch
 * @param {Table} table
 */
export function currentMap({ view, choices }, table) {
  const own = table.columns.filter((column) => column.heading && !column.is_output);
  // Of two columns with one heading, the one that gives a value counts.
  const sorted = own.toSorted((a, b) => Number(Boolean(a.parameter)) - Number(Boolean(b.parameter)));
  const shown = Object.fromEntries(sorted.map((column) => [column.heading, column.parameter ?? ""]));
  const names = ["", ...view.parameters.map(({ name }) => name)];
  const chosen = Object.entries(choices.map ?? {}).filter(
    ([heading, name]) => Object.hasOwn(shown, heading) && names.includes(name),
  );
  return { ...shown, ...Object.fromEntries(chosen) };
}

/**
 * Takes the likely column for each value that the user has said nothing about.
 * @param {View | undefined} view @param {Choices} choices @param {(change: Choices) => void} choose
 */
export function useGuesses(view, choices, choose) {
  // An effect that ran later could write over a choice that the user has made meanwhile.
  useLayoutEffect(() => {
    const open = view?.parameters.filter(({ source }) => source === "missing").map(({ name }) => name) ?? [];
    const likely =
      view?.table?.columns.filter((column) => open.includes(column.likely_parameter ?? "")) ?? [];
    const guesses = likely.filter(({ heading }) => !Object.hasOwn(choices.map ?? {}, heading));
    if (guesses.length === 0) return;
    const map = Object.fromEntries(guesses.map((column) => [column.heading, column.likely_parameter ?? ""]));
    choose({ map: { ...view?.choices.map, ...map }, is_guessed: true });
  }, [view]);
}

/** @param {{ batch: Batch, parameter: Parameter, label: string, isBare?: boolean }} props */
function ValueField({ batch: { choices, choose, isRunning }, parameter, label, isBare }) {
  return h(
    "div",
    { class: parameter.fault ? "table-wrong" : undefined },
    h(TextField, {
      label,
      isBare,
      disabled: isRunning,
      value: choices.values?.[parameter.name] ?? parameter.value ?? "",
      hint: parameter.fault ?? (isBare ? undefined : (parameter.description ?? undefined)),
      onChange: (text) => choose({ values: { ...choices.values, [parameter.name]: text } }),
    }),
  );
}

/** @param {{ parameter: Parameter }} props */
function Secret({ parameter: { name } }) {
  return h(
    "p",
    { class: "muted small" },
    t("{name} is a secret. You are asked for it when the run starts.", { name }),
  );
}

/** The values for a single run. @param {{ batch: Batch }} props */
export function Values({ batch }) {
  return batch.view.parameters.map((parameter) =>
    parameter.source === "secret"
      ? h(Secret, { key: parameter.name, parameter })
      : h(ValueField, { key: parameter.name, batch, parameter, label: parameter.name }),
  );
}

/** @param {{ batch: Batch, table: Table, parameter: Parameter }} props */
function Source({ batch, table, parameter }) {
  const { name, source, sample } = parameter;
  const current = currentMap(batch, table);
  const column = table.columns.findIndex(({ heading }) => current[heading] === name);
  const isFixed =
    source === "fixed" ||
    batch.choices.defaults?.includes(name) ||
    Object.hasOwn(batch.choices.values ?? {}, name);
  const value = column >= 0 ? String(column) : isFixed ? FIXED : "";
  /** @param {string} chosen */
  function onChange(chosen) {
    const map = Object.fromEntries(
      Object.entries(current).map(([heading, own]) => [heading, own === name ? "" : own]),
    );
    const { [name]: _, ...values } = batch.choices.values ?? {};
    const defaults = (batch.choices.defaults ?? []).filter((own) => own !== name);
    // A default is not copied, since it may be today's date.
    if (chosen === FIXED && parameter.value) defaults.push(name);
    else if (chosen === FIXED) values[name] = "";
    else if (chosen) map[table.columns[Number(chosen)].heading] = name;
    batch.choose({ map, values, defaults, is_guessed: false });
  }
  const columns = table.columns.flatMap(({ heading, example, is_output }, at) => {
    const title = example ? t("{heading} ({example})", { heading, example }) : heading;
    return heading && !is_output ? [{ value: String(at), title }] : [];
  });
  const options = [
    ...(value === "" ? [{ value: "", title: t("Choose a column") }] : []),
    ...columns,
    { value: FIXED, title: t("The same value for every row") },
  ];
  const [cell, entered] = table.columns[parameter.column ?? -1]?.conversion ?? [];
  // The name of a value says little if its field had no label.
  const hints = [
    sample && t("The script's example: {sample}", { sample }),
    cell && entered && t("{cell} is entered as {entered}", { cell, entered }),
  ];
  const hint = hints.filter(Boolean).join(" · ") || undefined;
  return h(
    "div",
    {
      class: value === "" ? "table-source table-wrong" : "table-source",
      title: parameter.description ?? undefined,
    },
    h(SelectField, { label: name, value, hint, options, onChange, disabled: batch.isRunning }),
    value === FIXED &&
      h(ValueField, { batch, parameter, label: t("The value of {name}", { name }), isBare: true }),
  );
}

/** Asks how to read dates or numbers. It shows once a cell is in doubt. @param {{ batch: Batch, of: "dates" | "decimal", isBare?: boolean }} props */
export function Spelling({ batch, of, isBare }) {
  const dates = [
    { value: "", title: t("Choose how dates are written") },
    { value: "year", title: t("Year/month/day") },
    { value: "month", title: t("Month/day/year") },
    { value: "day", title: t("Day/month/year") },
  ];
  const decimal = [
    { value: "", title: t("Choose how numbers are written") },
    { value: "point", title: "1,234.50" },
    { value: "comma", title: "1.234,50" },
  ];
  return h(SelectField, {
    label: of === "dates" ? t("Dates in the table") : t("Numbers in the table"),
    isBare,
    disabled: batch.isRunning,
    value: batch.choices[of] ?? "",
    options: of === "dates" ? dates : decimal,
    onChange: (value) => batch.choose({ [of]: value || null }),
  });
}

/** @param {{ batch: Batch }} props */
export function StartAfresh({ batch }) {
  const afresh = useAction(async () => {
    const title = t("Forget which rows were entered?");
    const text = t(
      "Every row of this table then counts as new. Any that the app already holds would be entered twice.",
    );
    if (!(await confirm({ title, text, yes: t("Start afresh"), isDanger: true }))) return;
    await api.post(url`table/${batch.script}/afresh`, batch.view.choices);
    batch.reload();
  });
  return h(
    Button,
    { isSmall: true, icon: "undo", action: afresh, disabled: batch.isRunning },
    t("Start afresh"),
  );
}

/** @param {{ batch: Batch, table: Table }} props */
export function Match({ batch, table }) {
  const { choices, choose, isRunning } = batch;
  const [stopsOnClose, setStopsOnClose] = useDraft("table_stops_on_close", /** @type {boolean} */ (false));
  const sources = batch.view.parameters.map((parameter) =>
    parameter.source === "secret"
      ? h(Secret, { key: parameter.name, parameter })
      : h(Source, { key: parameter.name, batch, table, parameter }),
  );
  return h(
    "div",
    { class: "table-side stack" },
    table.columns.length > 0 &&
      sources.length > 0 &&
      h(
        Card,
        { title: t("Matched columns") },
        choices.is_guessed &&
          table.done === 0 &&
          h("p", { class: "muted small" }, t("These were guessed. Check them before you run.")),
        sources,
        choices.dates && h(Spelling, { batch, of: "dates" }),
        choices.decimal && h(Spelling, { batch, of: "decimal" }),
      ),
    h(
      Card,
      null,
      h(Checkbox, {
        label: t("Go on after a row goes wrong"),
        checked: choices.keep_going ?? false,
        disabled: isRunning,
        onChange: (checked) => choose({ keep_going: checked }),
      }),
      h(Checkbox, {
        label: t("Stop if I close this window"),
        checked: stopsOnClose,
        onChange: setStopsOnClose,
      }),
      (table.elsewhere || choices.repeats_other_files) &&
        h(Checkbox, {
          label: t("Also enter rows that equal those from other files"),
          checked: choices.repeats_other_files ?? false,
          disabled: isRunning,
          onChange: (checked) => choose({ repeats_other_files: checked }),
        }),
      table.done > (table.elsewhere?.[0] ?? 0) && h(StartAfresh, { batch }),
    ),
  );
}
