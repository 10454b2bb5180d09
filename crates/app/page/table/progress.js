// A run that is under way, with the buttons that pause and stop it.

import {
  api,
  Button,
  formatDuration,
  h,
  Icon,
  Progress,
  Spinner,
  url,
  useAction,
  useDraft,
} from "../common/ui.js";
import { t } from "./texts.js";

/** @param {import("./types.js").Run} run */
function headline(run) {
  if (run.state === "paused") return t("Paused. You can use the mouse and the keyboard.");
  if (run.state === "pausing") return t("Pausing once this row is finished");
  if (run.state === "stopping") return t("Stopping once this row is finished");
  return run.row === null ? t("Running") : t("Entering row {row}", { row: run.row });
}

/** @param {{ batch: import("./types.js").Batch, run: import("./types.js").Run }} props */
export function RunProgress({ batch: { script, view }, run }) {
  const order = useAction((/** @type {string} */ order) => api.post(url`table/${script}/control`, order));
  const [stopsOnClose] = useDraft("table_stops_on_close", /** @type {boolean} */ (false));
  const onClose = stopsOnClose
    ? t("If you close this window, the run stops.")
    : t("If you close this window, the run goes on.");
  const { state, ended, total, seconds_left: left } = run;
  const isHeld = state === "paused" || state === "pausing";
  const disabled = state === "stopping";
  const buttons = run.has_table &&
    !run.is_trial && [
      h(
        Button,
        {
          kind: isHeld ? "primary" : undefined,
          icon: isHeld ? "play" : "pause",
          disabled,
          onClick: () => order.run(isHeld ? "resume" : "pause"),
        },
        isHeld ? t("Go on") : t("Pause"),
      ),
      h(Button, { kind: "danger", icon: "stop", disabled, onClick: () => order.run("stop") }, t("Stop")),
    ];
  const facts = [
    total > 0 && t("{ended} of {total} rows", { ended, total }),
    left !== null && t("about {time} left", { time: formatDuration(Math.max(left, 1)) }),
  ];
  const key = view.stop_key
    .split("+")
    .map((part) => part[0].toUpperCase() + part.slice(1))
    .join("+");
  return h(
    "section",
    { class: "card table-progress" },
    h(
      "div",
      { class: "grow stack" },
      h(
        "div",
        { class: "row" },
        state === "paused" ? h(Icon, { name: "pause" }) : h(Spinner, null),
        h("strong", { role: "status" }, headline(run)),
        h("span", { class: "grow clip muted" }, state !== "paused" && run.step),
        h("span", null, facts.filter(Boolean).join(" · ")),
      ),
      total > 0 && h(Progress, { value: ended, max: total, label: t("Rows that have ended") }),
      h(
        "p",
        { class: "muted small" },
        state === "paused"
          ? t("Before you go on, leave the app as it is now.")
          : [
              onClose,
              " ",
              t("Leave the mouse and the keyboard alone. To stop at once, press"),
              " ",
              h("kbd", null, key),
            ],
      ),
    ),
    buttons,
  );
}
