// The navigation, the running jobs, and the buttons for the whole window.

import { upkeepAreas, workAreas } from "../areas.js";
import {
  api,
  Button,
  confirm,
  h,
  Icon,
  linkTo,
  Spinner,
  useAction,
  useEffect,
  useJobs,
} from "../common/ui.js";
import { Looks } from "./looks.js";
import { t } from "./texts.js";

/** @param {{ job: import("../common/topics.js").RunningJob }} props */
function Job({ job }) {
  const stop = useAction(() => api.post(`jobs/${job.id}/stop`));
  return h(
    "li",
    { class: "row" },
    h(Spinner, null),
    h("a", { class: "grow", ...linkTo(job.link), title: job.title }, job.title),
    h(Button, {
      kind: "danger",
      isSmall: true,
      icon: "stop",
      label: t("Stop: {title}", { title: job.title }),
      action: stop,
    }),
  );
}

/** @param {Event} event */
const holdWindow = (event) => event.preventDefault();

/** @param {{ current: import("../areas.js").Area }} props */
export function Sidebar({ current }) {
  const jobs = useJobs();
  // The browser then asks before it closes the window. During a run, the app would cover that question.
  const isRecording = jobs.some((job) => job.link === "/record");
  useEffect(() => {
    if (isRecording) addEventListener("beforeunload", holdWindow);
    return () => removeEventListener("beforeunload", holdWindow);
  }, [isRecording]);
  const quit = useAction(async () => {
    const text = t("The work that is running will stop. Schedules still run.");
    if (
      jobs.length > 0 &&
      !(await confirm({ title: t("Quit Deskhand?"), text, yes: t("Quit"), isDanger: true }))
    )
      return;
    removeEventListener("beforeunload", holdWindow);
    // Deskhand may end before it has answered.
    await api.post("quit").catch(() => {});
    close();
  });
  /** @param {import("../areas.js").Area} area */
  const link = (area) =>
    h(
      "a",
      {
        ...linkTo(`/${area.id}`),
        title: area.title(),
        "aria-current": area === current ? "page" : undefined,
      },
      h(Icon, { name: area.icon }),
      h("span", null, area.title()),
    );
  return h(
    "aside",
    { class: "sidebar" },
    h(
      "div",
      { class: "brand row" },
      h("img", { src: "/page/icon.svg", alt: "" }),
      h("span", null, "Deskhand"),
    ),
    h("nav", { "aria-label": t("Areas") }, workAreas.map(link), h("hr", null), upkeepAreas.map(link)),
    h(
      "ul",
      { class: "jobs", "aria-label": t("Running now") },
      jobs.map((job) => h(Job, { key: job.id, job })),
    ),
    h(
      "footer",
      { class: "row" },
      h(Looks, null),
      h(Button, { kind: "quiet", isSmall: true, icon: "power", label: t("Quit"), action: quit }),
    ),
  );
}
