// The view of a run: its steps and, while it is live, its screen, its servers and its question.

import { isConnected } from "../common/topics.js";
import {
  api,
  Badge,
  Button,
  Card,
  h,
  Page,
  Picture,
  Spinner,
  url,
  useAction,
  useMemo,
  usePolling,
  useState,
  Waiting,
} from "../common/ui.js";
import { QuestionPanel } from "./question.js";
import { Story } from "./story.js";
import { t } from "./texts.js";
import { Timeline } from "./timeline.js";

const LIVE_POLL_MS = 300;
/** A run that is not live may be about to start, or may be taken up again. */
const IDLE_POLL_MS = 1000;
const SCREEN_MS = 500;
const TITLE_CHARS = 120;

/**
 * @typedef {object} Live
 * @property {string} id
 * @property {string} trace
 * @property {string} workspace
 * @property {boolean} is_own Whether the process that serves this page does the run.
 * @property {[number, import("./question.js").Question] | null} question
 * @property {{ name: string, ok: boolean | null, state: string, log: string }[]} servers
 */

/** @typedef {{ trace: string, story: Story, live: Live | null, isRead: boolean }} Run */

/**
 * Follows the trace of this id. A change of `revision` has it read again at once.
 * @param {string} trace
 * @param {number} [revision]
 * @returns {Run}
 */
export function useRun(trace, revision) {
  const [, setReads] = useState(0);
  const run = useMemo(() => ({ trace, story: new Story(), live: null, isRead: false, offset: 0 }), [trace]);
  usePolling(async () => {
    const { offset } = run;
    const reply = await api.get(url`runs/${trace}/from/${offset}`);
    // A request that was sent at the same time has brought these entries already.
    if (offset !== run.offset) return 0;
    run.story.title ||= reply.title ?? "";
    for (const entry of reply.entries) run.story.add(entry);
    const isNews =
      !run.isRead || reply.next !== run.offset || JSON.stringify(reply.live) !== JSON.stringify(run.live);
    Object.assign(run, { offset: reply.next, live: reply.live });
    if (reply.has_more) return 0;
    run.isRead = true;
    if (isNews) setReads((reads) => reads + 1);
    if (reply.live) return LIVE_POLL_MS;
    // A process that is about to end waits for this sign that its last entries have arrived.
    return reply.entries.length > 0 ? 0 : IDLE_POLL_MS;
  }, [run, revision]);
  return isConnected.use() ? run : { ...run, live: null };
}

/** @param {{ outcome: import("./story.js").Outcome | null | undefined, isLive: boolean }} props */
export function OutcomeBadge({ outcome, isLive }) {
  if (outcome === "done") return h(Badge, { tone: "good" }, t("Done"));
  if (outcome === "stopped") return h(Badge, null, t("Stopped"));
  if (outcome) return h(Badge, { tone: "bad" }, t("Unfinished"));
  return isLive ? h(Badge, { tone: "info" }, h(Spinner, null), t("Running")) : h(Badge, null, t("Ended"));
}

/** @param {{ run: Run }} props */
function Facts({ run: { story, live } }) {
  const facts = [
    story.model,
    story.tokens > 0 && t("{count}k tokens", { count: (story.tokens / 1000).toFixed(1) }),
    story.cost !== undefined && t("cost {cost}", { cost: story.cost.toFixed(3) }),
    t("desktop steps: {steps}", { steps: story.steps }),
  ];
  const badge = h(OutcomeBadge, { outcome: story.outcome, isLive: live !== null });
  return h(
    "p",
    { class: "facts row wrap" },
    badge,
    facts.map((fact) => fact && h("span", null, fact)),
  );
}

/** The screen and the MCP servers of a live run. @param {{ live: Live }} props */
export function LiveSide({ live }) {
  const servers = live.servers.map(({ name, ok, state, log }) =>
    h(
      "details",
      { key: name, class: "small" },
      h("summary", null, h(Badge, { tone: ok === null ? "info" : ok ? "good" : "bad" }, name), " ", state),
      h("pre", { tabIndex: 0 }, log || t("It has logged nothing.")),
    ),
  );
  const screen = {
    path: url`live/${live.id}/screen`,
    alt: t("The screen now"),
    refreshMs: SCREEN_MS,
    isZoomable: true,
  };
  return h(
    "aside",
    { class: "live stack" },
    h("h2", { class: "muted small" }, t("The screen now")),
    h(Picture, { key: live.id, ...screen }, t("No picture of the screen yet.")),
    servers,
  );
}

/** @param {{ run: Run }} props */
function Body({ run: { trace, story, live, isRead } }) {
  const isEmpty = story.items.length === 0;
  const content = !isRead
    ? h(Waiting, null)
    : isEmpty && live
      ? h(Waiting, { text: t("Waiting for the first step…") })
      : isEmpty
        ? h("p", { class: "muted" }, t("This run has no steps, or they have been deleted."))
        : h(Timeline, { story, trace, isLive: live !== null });
  return h("div", { class: "run" }, h(Card, null, content), live && h(LiveSide, { live }));
}

/**
 * A whole page for a run. The frame shows the questions of the app's own runs, unless the page `isWatching`.
 * @param {{ trace: string, isWatching?: boolean, children?: import("../common/ui.js").Children }} props
 */
export function RunPage({ trace, isWatching, children }) {
  const followed = useRun(trace);
  // The window's own conversation stays live between its tasks, with nothing to watch or stop.
  const isIdle = !isWatching && followed.live?.is_own && followed.story.outcome;
  const run = isIdle ? { ...followed, live: null } : followed;
  const { story, live } = run;
  const stop = useAction(() => live && api.post(url`live/${live.id}/stop`));
  const save = useAction(() => api.download(url`runs/${trace}/export`, `${trace}.html`));
  const actions = live
    ? h(Button, { kind: "danger", icon: "stop", action: stop }, t("Stop"))
    : !isWatching &&
      story.items.length > 0 &&
      h(Button, { icon: "download", action: save }, t("Save as a web page"));
  const [number, question] = (live && (isWatching || !live.is_own) && live.question) || [];
  /** @param {import("./question.js").Reply} reply */
  const onAnswer = ({ answer }) =>
    api.post(url`live/${live?.id ?? ""}/answer`, { number, is_approved: answer !== "no" });
  const title =
    story.title.length > TITLE_CHARS ? `${story.title.slice(0, TITLE_CHARS)}…` : story.title || t("A run");
  return h(
    "div",
    { class: "run-page" },
    h(
      Page,
      {
        title,
        lead: run.isRead && h(Facts, { run }),
        actions,
        back: isWatching ? undefined : "/runs",
        isWide: true,
      },
      children,
      h(Body, { run }),
    ),
    question && h(QuestionPanel, { key: number, question, onAnswer }),
  );
}
