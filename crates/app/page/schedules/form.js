// The form for a new schedule.

import {
  api,
  Button,
  Checkbox,
  Dialog,
  h,
  Loaded,
  Notice,
  SelectField,
  TextField,
  url,
  useDraft,
  useLoad,
  useState,
} from "../common/ui.js";
import { Approval } from "./approval.js";
import { t } from "./texts.js";

/** @import { Choices, View } from "../table/types.js" */

/** @typedef {typeof BLANK} Draft */
const BLANK = {
  script: "",
  name: "",
  kind: "",
  time: "08:30",
  count: "1",
  unit: "60",
  folder: "",
  keepsGoing: false,
  values: /** @type {Record<string, string>} */ ({}),
};
/** @type {Choices} */
const NO_CHOICES = {};

/** The match for tables that are yet to come, which need not have the unused columns. @param {View | null | undefined} view */
function matchOf(view) {
  const map = Object.entries(view?.choices.map ?? {});
  // An unused column must stay named if it could be taken for a value that is the same in every row.
  const hasFixed = view?.parameters.some(({ source }) => source === "fixed");
  return { ...view?.choices, map: Object.fromEntries(map.filter(([, name]) => name || hasFixed)) };
}

/** @param {{ draft: Draft, change: (change: Partial<Draft>) => void, folder: string }} props */
function When({ draft, change, folder }) {
  const kinds = [
    { value: "at", title: t("Every day") },
    { value: "every", title: t("At an interval") },
    { value: "folder", title: t("When a table arrives in a folder") },
  ];
  const units = [
    { value: "1", title: t("minutes") },
    { value: "60", title: t("hours") },
    { value: "1440", title: t("days") },
  ];
  return [
    h(
      "div",
      { class: "schedules-fields" },
      h(SelectField, {
        label: t("When"),
        value: draft.kind,
        options: kinds,
        onChange: (kind) => change({ kind }),
      }),
      draft.kind === "at" &&
        h(TextField, {
          label: t("Time"),
          type: "time",
          required: true,
          value: draft.time,
          onChange: (time) => change({ time }),
        }),
      draft.kind === "every" &&
        h(
          "div",
          { class: "schedules-fields" },
          h(TextField, {
            label: t("Every"),
            type: "number",
            required: true,
            value: draft.count,
            onChange: (count) => change({ count }),
          }),
          h(SelectField, {
            label: t("Unit"),
            value: draft.unit,
            options: units,
            onChange: (unit) => change({ unit }),
          }),
        ),
    ),
    draft.kind === "folder" && [
      h(TextField, {
        label: t("Folder"),
        value: draft.folder,
        placeholder: folder,
        hint: t(
          "Each table that is put there is entered once. Its columns are matched as you last matched them under Run on a table.",
        ),
        onChange: (folder) => change({ folder }),
      }),
      h(Checkbox, {
        label: t("Go on after a row goes wrong"),
        checked: draft.keepsGoing,
        onChange: (keepsGoing) => change({ keepsGoing }),
      }),
    ],
  ];
}

/** @param {{ script: string | undefined, inbox: string, onClose: () => void }} props */
export function NewSchedule({ script: given, inbox, onClose }) {
  const scripts = useLoad(
    () => /** @type {Promise<{ name: string, columns: string[] }[]>} */ (api.get("scripts")),
  );
  const [stored, setDraft] = useDraft("schedules.new", BLANK);
  const names = scripts.value?.map(({ name }) => name) ?? [];
  const script = [given, stored.script].find((name) => name && names.includes(name)) ?? names[0];
  const own = stored.script === script ? stored : { ...stored, script, name: "", kind: "", values: {} };
  // At a fixed time, a script that takes values enters the same ones again and again.
  const takesValues = Boolean(scripts.value?.find(({ name }) => name === script)?.columns.length);
  const draft = { ...own, kind: own.kind || (takesValues ? "folder" : "at") };
  /** @param {Partial<Draft>} change */
  const change = (change) => setDraft({ ...draft, ...change });
  const [matched] = useDraft(`table.${script}`, NO_CHOICES);
  const isOnFiles = draft.kind === "folder";
  const preview = useLoad(
    async () =>
      script
        ? /** @type {View} */ (
            await api.post(url`table/${script}/preview`, isOnFiles ? matched : { values: draft.values })
          )
        : null,
    [script, isOnFiles, JSON.stringify(draft.values)],
  );
  const [isReviewing, setReviewing] = useState(false);

  const folder = [inbox, script].join(inbox.includes("\\") ? "\\" : "/");
  const parameters = (isOnFiles ? [] : (preview.value?.parameters ?? [])).filter(
    ({ source }) => source !== "secret",
  );
  // A dialog gives the focus to its first field as it opens.
  if (!scripts.value && !scripts.error) return null;
  if (isReviewing) {
    const minutes = Math.max(Math.round(Number(draft.count) * Number(draft.unit)), 0);
    const when = isOnFiles
      ? { folder: draft.folder || folder }
      : draft.kind === "at"
        ? { at: draft.time }
        : { every_minutes: Math.min(minutes, 1e6) };
    const choices = isOnFiles
      ? { ...matchOf(preview.value), keep_going: draft.keepsGoing }
      : {
          values: Object.fromEntries(
            Object.entries(draft.values).filter(([name]) => parameters.some((own) => own.name === name)),
          ),
        };
    const onApproved = () => {
      setDraft(BLANK);
      onClose();
    };
    return h(Approval, {
      form: { new: { name: draft.name || script, script, when, choices } },
      onBack: () => setReviewing(false),
      onApproved,
    });
  }
  const fields = [
    h(
      "div",
      { class: "schedules-fields" },
      h(SelectField, {
        label: t("Script"),
        value: script,
        disabled: script === given,
        options: names.map((value) => ({ value, title: value })),
        onChange: (script) => change({ script, name: "", kind: "", values: {} }),
      }),
      h(TextField, {
        label: t("The schedule's name"),
        value: draft.name,
        placeholder: script,
        onChange: (name) => change({ name }),
      }),
    ),
    h(When, { draft, change, folder }),
    parameters.length > 0 && h("h3", null, t("Every run enters these same values")),
    h(
      "div",
      { class: "schedules-fields" },
      parameters.map(({ name, value, source, fault, description }) =>
        h(TextField, {
          key: name,
          label: name,
          value: draft.values[name] ?? value ?? "",
          required: source === "missing",
          hint: fault ?? description ?? undefined,
          onChange: (text) => change({ values: { ...draft.values, [name]: text } }),
        }),
      ),
    ),
    preview.error && h(Notice, { tone: "bad", title: t("This script cannot run as it is") }, preview.error),
  ];
  const none = h(
    Notice,
    { actions: h(Button, { isSmall: true, href: "/record" }, t("Record a job")) },
    t("There is no script to schedule yet."),
  );
  const disabled = !preview.value || parameters.some(({ fault }) => fault);
  const actions = [
    h(Button, { onClick: onClose }, t("Cancel")),
    h(Button, { kind: "primary", isSubmit: true, disabled }, t("Next")),
  ];
  return h(
    Dialog,
    { title: t("Add a schedule"), onClose, onSubmit: () => setReviewing(true), actions },
    h(Loaded, { load: scripts }, script ? fields : none),
  );
}
