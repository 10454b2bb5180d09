// The area Schedules.

import {
  api,
  Badge,
  Button,
  Card,
  confirm,
  Empty,
  formatTime,
  h,
  Icon,
  Loaded,
  Notice,
  navigate,
  Page,
  toast,
  url,
  useAction,
  useJobs,
  useLoad,
  usePolling,
  useState,
} from "../common/ui.js";
import { Report } from "../table/trouble.js";
import { Approval } from "./approval.js";
import { NewSchedule } from "./form.js";
import { LogDialog, TONES } from "./log.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Schedule One whose file is damaged has only a name and a fault.
 * @property {string} name
 * @property {string} [script]
 * @property {string} [when]
 * @property {boolean} [waits_for_files]
 * @property {string} [workspace]
 * @property {string | null} [next]
 * @property {import("./log.js").Entry | null} last
 * @property {string[]} warnings
 * @property {boolean} [has_changed]
 * @property {string | null} fault
 */

/** Schedules run with no word to the window, so the list is loaded again this often. */
const REFRESH_MS = 30_000;

/** @param {{ schedule: Schedule, reload: () => void }} props */
function ScheduleCard({ schedule, reload }) {
  const { name, script, last, next, fault } = schedule;
  const [open, setOpen] = useState(/** @type {"log" | "approval" | null} */ (null));
  const close = () => setOpen(null);
  const run = useAction(async () => {
    const statuses = /** @type {string[]} */ (await api.post(url`schedules/${name}/run`));
    if (statuses.length === 0) toast(t("No new file has fully arrived."), "info");
    else setOpen("log");
  });
  const remove = useAction(async () => {
    const question = {
      title: t("Remove the schedule {name}?", { name }),
      text: t("Its script stays, and its secrets are deleted."),
    };
    if (!(await confirm({ ...question, yes: t("Remove"), isDanger: true }))) return;
    for (const warning of await api.delete(url`schedules/${name}`)) toast(warning, "warn");
    reload();
  });
  const facts = [
    schedule.when,
    script !== name && script && t("Script: {script}", { script }),
    next && t("Next: {time}", { time: formatTime(next) }),
  ];
  const approve = h(
    Button,
    { isSmall: true, kind: "primary", onClick: () => setOpen("approval") },
    t("Approve again"),
  );
  return h(
    Card,
    null,
    h(
      "div",
      { class: "row schedules-head" },
      h("span", { class: "tile" }, h(Icon, { name: schedule.waits_for_files ? "folder" : "clock" })),
      h(
        "div",
        { class: "grow" },
        h(
          "div",
          { class: "row" },
          h("h2", { class: "clip" }, name),
          last && h(Badge, { tone: TONES[last.status] }, `${formatTime(last.time)} ${last.label}`),
        ),
        h("p", { class: "muted small" }, facts.filter(Boolean).join(" · ")),
      ),
      h(
        Button,
        { icon: "play", action: run, disabled: Boolean(schedule.has_changed || fault) },
        t("Run now"),
      ),
      h(Button, { icon: "history", onClick: () => setOpen("log") }, t("Log")),
      h(Button, {
        kind: "quiet",
        icon: "key",
        label: t("Permissions and secrets of {name}", { name }),
        disabled: Boolean(fault),
        onClick: () => setOpen("approval"),
      }),
      h(Button, { kind: "quiet", icon: "trash", label: t("Remove {name}", { name }), action: remove }),
    ),
    schedule.has_changed &&
      h(
        Notice,
        { tone: "warn", actions: approve },
        t("The script has changed since you approved it, so nothing runs until you approve it again."),
      ),
    fault &&
      h(
        Notice,
        { tone: "bad" },
        t("This schedule cannot run. Mend its script, or remove it."),
        h(Report, { text: fault }),
      ),
    schedule.warnings.map((text) => h(Notice, { tone: "warn" }, text)),
    open === "log" && h(LogDialog, { schedule, onClose: close }),
    open === "approval" &&
      h(Approval, {
        form: { again: name },
        onBack: close,
        onApproved: () => {
          close();
          reload();
        },
      }),
  );
}

/** @param {{ path: string[] }} props A script's name in the address opens the form for it. */
export default function SchedulesPage({ path: [script] }) {
  const load = useLoad(
    () => /** @type {Promise<{ schedules: Schedule[], inbox: string }>} */ (api.get("schedules")),
    [useJobs().length],
  );
  const [isAdding, setAdding] = useState(Boolean(script));
  usePolling(async () => {
    load.reload();
    return REFRESH_MS;
  }, []);
  function closeForm() {
    setAdding(false);
    navigate("/schedules", { replaces: true });
    load.reload();
  }
  const all = load.value?.schedules ?? [];
  const add = h(
    Button,
    { kind: "primary", icon: "plus", onClick: () => setAdding(true) },
    t("Add a schedule"),
  );
  const empty = h(
    Card,
    null,
    h(
      Empty,
      {
        icon: "clock",
        title: t("Nothing is scheduled"),
        text: t("A script can run every day, at an interval, or whenever a table is put into a folder."),
      },
      add,
    ),
  );
  return h(
    Page,
    {
      title: t("Schedules"),
      lead: t("Scripts that run by themselves, also while this window is closed."),
      actions: all.length > 0 && add,
    },
    h(
      Loaded,
      { load },
      all.length > 0
        ? all.map((schedule) => h(ScheduleCard, { key: schedule.name, schedule, reload: load.reload }))
        : empty,
    ),
    isAdding && load.value && h(NewSchedule, { script, inbox: load.value.inbox, onClose: closeForm }),
  );
}
