// A recording that is under way.

import { api, Button, Card, h, Notice, Spinner, useAction, useEffect, useRef } from "../common/ui.js";
import { Keys } from "./keys.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Progress
 * @property {"starting" | "recording" | "saved" | "failed"} phase
 * @property {string} name
 * @property {string} stop_key
 * @property {string[]} steps
 * @property {string[]} warnings
 * @property {string} [error]
 * @property {string | null} [text] The script, if it could not be saved.
 */

/** @param {{ progress: Progress, jobId?: number }} props */
export function Live({ progress: { phase, name, stop_key, steps, warnings }, jobId }) {
  const stop = useAction(() => api.post(`jobs/${jobId}/stop`));
  const list = useRef(/** @type {HTMLOListElement | null} */ (null));
  useEffect(() => void list.current?.scrollTo(0, list.current.scrollHeight), [steps.length]);
  const isOn = phase === "recording";
  return [
    h(
      "section",
      { class: `record-sign row ${isOn ? "bad" : "plain"}`, role: "status" },
      isOn ? h("span", { class: "record-dot" }) : h(Spinner, null),
      h(
        "div",
        { class: "grow" },
        h("h2", null, isOn ? t("Recording is on: {name}", { name }) : t("Getting ready…")),
        h(
          "p",
          null,
          t("Do the job in your app. When it is done, come back here, or press"),
          " ",
          h(Keys, { chord: stop_key }),
        ),
      ),
      h(
        Button,
        { kind: "primary", icon: "stop", action: stop, disabled: jobId === undefined },
        t("Stop and save"),
      ),
    ),
    warnings.map((warning) => h(Notice, { tone: "warn" }, warning)),
    h(
      Card,
      { title: t("Steps so far") },
      steps.length > 0
        ? h(
            "ol",
            { ref: list, class: "record-steps", tabIndex: 0 },
            steps.map((step) => h("li", null, step)),
          )
        : h("p", { class: "muted" }, t("None yet. What you do in this window is not recorded.")),
    ),
  ];
}
