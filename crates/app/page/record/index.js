// Recording a job: the choices before it, and the recording itself.

import {
  Button,
  h,
  Notice,
  navigate,
  Page,
  url,
  useEffect,
  useJobs,
  useRef,
  useTopic,
} from "../common/ui.js";
import { Live } from "./live.js";
import { Setup } from "./setup.js";
import { t } from "./texts.js";

/** @typedef {import("./live.js").Progress} Progress */

/** @param {{ last: Progress }} props */
function LastRecording({ last: { phase, name, error, text } }) {
  if (phase === "saved") {
    const actions = h(Button, { isSmall: true, href: url`/scripts/${name}` }, t("Open it"));
    return h(Notice, { tone: "good", actions }, t("The last recording was saved as {name}.", { name }));
  }
  const advice = text
    ? t("These are its steps. Copy them, so that they are not lost.")
    : t("Start again, and work in your app before you stop.");
  return (
    phase === "failed" &&
    h(
      Notice,
      { tone: "warn", title: t("No script was saved") },
      `${error}\n${advice}`,
      text && h("pre", null, text),
    )
  );
}

export default function RecordPage() {
  const progress = /** @type {Progress | undefined} */ (useTopic("record"));
  const job = useJobs().find((job) => job.link === "/record");
  const isLive = progress?.phase === "starting" || progress?.phase === "recording";
  const wasLive = useRef(false);
  useEffect(() => {
    if (wasLive.current && progress?.phase === "saved") navigate(url`/scripts/${progress.name}`);
    wasLive.current = isLive;
  }, [progress?.phase]);
  if (progress && isLive) return h(Page, { title: t("Record a job") }, h(Live, { progress, jobId: job?.id }));
  const lead = t("Enter one row by hand. Deskhand turns what you do into steps that it can repeat.");
  return h(
    Page,
    { title: t("Record a job"), lead },
    progress && h(LastRecording, { last: progress }),
    h(Setup, null),
  );
}
