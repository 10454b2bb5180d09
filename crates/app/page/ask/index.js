// The area Ask.

import {
  api,
  Button,
  Card,
  Empty,
  formatTime,
  h,
  Loaded,
  Notice,
  Page,
  Spinner,
  useAction,
  useDraft,
  useLoad,
  useTopic,
} from "../common/ui.js";
import { Prose } from "../runs/text.js";
import { Timeline } from "../runs/timeline.js";
import { LiveSide, useRun } from "../runs/view.js";
import { Afterwards } from "./afterwards.js";
import { Composer, DRAFT } from "./composer.js";
import { t } from "./texts.js";

/**
 * @typedef {object} View
 * @property {string | null} conversation
 * @property {string | null} mode
 * @property {boolean} is_busy
 * @property {string[]} pending
 * @property {string | null} failure
 * @property {string} streamed
 * @property {number} revision
 */

/** @typedef {{ has_model: boolean, mode: string, earlier: { id: string, words: string, at: string }[] }} Start */

/** What follows the trace: the reply as it is written, the messages that wait, and why they could not start.
 * @param {{ view: View, isWaitingForModel?: boolean }} props */
function Latest({ view: { is_busy, pending, failure, streamed, conversation }, isWaitingForModel }) {
  const retry = useAction(() => api.post("ask/send", pending.join("\n")));
  const remedies = [
    h(Button, { isSmall: true, href: "/settings/models" }, t("Check the models")),
    pending.length > 0 && h(Button, { isSmall: true, action: retry }, t("Try again")),
  ];
  const waiting = conversation && isWaitingForModel ? t("Thinking…") : !conversation && t("Starting…");
  return [
    streamed && h("li", null, h(Prose, { text: streamed })),
    pending.map((text) => h("li", { class: "item-user lines" }, text)),
    is_busy &&
      !streamed &&
      waiting &&
      h("li", { class: "row muted", role: "status" }, h(Spinner, null), waiting),
    failure &&
      h(
        "li",
        null,
        h(Notice, { tone: "bad", title: t("The task could not start"), actions: remedies }, failure),
      ),
  ];
}

/** @param {{ view: View, trace: string, children?: import("../common/ui.js").Children }} props */
function Conversation({ view, trace, children }) {
  const { story, live } = useRun(trace, view.revision);
  const isWorking = view.is_busy && !story.outcome;
  const hasOpenCall = story.items.some((item) => item.type === "call" && story.isUnderWay(item));
  const timeline = h(
    Timeline,
    { story, trace, isLive: isWorking, isFollowing: true },
    story.outcome && h(Afterwards, { key: story.items.findLastIndex((item) => item.type === "user"), story }),
    h(Latest, { view, isWaitingForModel: !hasOpenCall && (isWorking || view.pending.length > 0) }),
  );
  const column = h("div", { class: "ask-column" }, h("div", { class: "ask-steps card" }, timeline), children);
  return h("div", { class: "ask-body" }, column, isWorking && live && h(LiveSide, { live }));
}

/** @param {{ view: View, start: Start, children?: import("../common/ui.js").Children }} props */
function Welcome({ view, start, children }) {
  const [, setText] = useDraft(DRAFT, "");
  const resume = useAction((/** @type {string} */ id) => api.post("ask/switch", id));
  if (view.is_busy || view.failure) {
    const steps = h("div", { class: "ask-steps card" }, h("ol", { class: "timeline" }, h(Latest, { view })));
    return h("div", { class: "ask-body" }, h("div", { class: "ask-column" }, steps, children));
  }
  const examples = [
    t("Open the calculator and work out 128 × 46"),
    t("Tell me what the open windows show"),
    t("List the files in my work folder, and say what each is"),
  ];
  const earlier = start.earlier.map(({ id, words, at }) =>
    h(
      "li",
      { key: id },
      h("button", { type: "button", class: "whole clip grow", onClick: () => resume.run(id) }, words),
      h("span", { class: "muted small" }, formatTime(at)),
    ),
  );
  return h(
    "div",
    { class: "ask-welcome stack" },
    h("h2", null, t("What shall Deskhand do?")),
    children,
    h(
      "div",
      { class: "row wrap" },
      examples.map((text) => h(Button, { isSmall: true, onClick: () => setText(text) }, text)),
    ),
    earlier.length > 0 &&
      h(Card, { title: t("Earlier conversations"), isFlush: true }, h("ul", { class: "list" }, earlier)),
  );
}

function NoModel() {
  const text = t(
    "Add one that runs on this computer, or a service's. Recording and running scripts work without one.",
  );
  const add = h(Button, { kind: "primary", icon: "plus", href: "/settings/models/add" }, t("Add a model"));
  return h(Card, null, h(Empty, { icon: "model", title: t("Asking needs a model"), text }, add));
}

/** @param {{ view: View, start: Start }} props */
function Content({ view, start }) {
  const composer = h(Composer, { isBusy: view.is_busy, mode: view.mode ?? start.mode });
  const trace = view.conversation;
  if (trace) return h(Conversation, { key: trace, view, trace }, composer);
  return start.has_model ? h(Welcome, { view, start }, composer) : h(NoModel, null);
}

export default function AskPage() {
  const view = /** @type {View | undefined} */ (useTopic("ask"));
  const load = useLoad(() => /** @type {Promise<Start>} */ (api.get("ask")), [view?.conversation]);
  const begin = useAction(() => api.post("ask/switch", null));
  const actions =
    (view?.conversation || view?.failure) &&
    h(Button, { icon: "plus", action: begin, disabled: view.is_busy }, t("New conversation"));
  const lead = t("Say what you want done. Deskhand shows each step, and asks before anything risky.");
  const content = view && load.value && h(Content, { view, start: load.value });
  return h(
    "div",
    { class: "ask" },
    h(Page, { title: t("Ask"), lead, actions }, h(Loaded, { load }, content)),
  );
}
