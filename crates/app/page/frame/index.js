// The frame around the areas.

import { areaOf } from "../areas.js";
import { Confirmations } from "../common/dialogs.js";
import { route } from "../common/router.js";
import { Toasts } from "../common/toasts.js";
import { isConnected } from "../common/topics.js";
import {
  api,
  Button,
  Empty,
  h,
  Loaded,
  language,
  Notice,
  useLayoutEffect,
  useLoad,
  useTopic,
} from "../common/ui.js";
import { QuestionPanel } from "../runs/question.js";
import { useErrorBoundary } from "../vendor/hooks.mjs";
import { Sidebar } from "./sidebar.js";
import { t } from "./texts.js";

/** Deskhand knows its own windows by how their titles start, and never operates those. @param {string} title */
function useTitle(title) {
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);
}

/** Shows a fault in an area's page in its place, so that the frame and Stop still work.
 * @param {{ area: import("../areas.js").Area, path: string[] }} props */
function AreaPage({ area, path }) {
  const [error, retry] = useErrorBoundary(reportError);
  const load = useLoad(area.load);
  if (!error) return load.value ? h(load.value.default, { path }) : load.error && h(Loaded, { load });
  const title = t("This page could not be shown");
  return h(
    Empty,
    { icon: "warning", title, text: String(error) },
    h(Button, { onClick: retry }, t("Try again")),
  );
}

function Questions() {
  const [question] =
    /** @type {(import("../runs/question.js").Question & { id: number })[] | undefined} */ (
      useTopic("questions")
    ) ?? [];
  if (!question) return null;
  return h(QuestionPanel, {
    key: question.id,
    question,
    onAnswer: (reply) => api.post(`questions/${question.id}`, reply),
  });
}

function Window() {
  const [id, ...path] = route.use();
  const area = areaOf(id);
  useTitle(`Deskhand · ${area.title()}`);
  return h(
    "div",
    { class: "frame", key: language.use() },
    h(Sidebar, { current: area }),
    h("main", { key: area.id }, h(AreaPage, { area, path: area.id === id ? path : [] })),
    h(Questions, null),
  );
}

function Gone() {
  useTitle(t("Deskhand has gone"));
  const text = t(
    "Your scripts, drafts and results are kept. You can close this window. To go on, start Deskhand again.",
  );
  return h(
    "main",
    { class: "alone", role: "alert" },
    h(Empty, { icon: "power", title: t("Deskhand has gone"), text }),
  );
}

function Watching() {
  useTitle("Deskhand watch");
  const WatchPage = useLoad(() => import("../runs/watch.js")).value?.WatchPage;
  const ended =
    !isConnected.use() && h(Notice, { tone: "plain" }, t("Deskhand has ended, so this page shows no more."));
  return h("div", { class: "frame" }, h("main", null, WatchPage && h(WatchPage, null, ended)));
}

/** @param {{ isWatching: boolean }} props */
export function Frame({ isWatching }) {
  const content = isConnected.use() ? Window : Gone;
  return [h(isWatching ? Watching : content, null), h(Confirmations, null), h(Toasts, null)];
}

/** What shows if the server does not let this page in. */
export function Lost() {
  const text = t(
    "Its address is old or incomplete. Start Deskhand again, or open the whole address that it printed.",
  );
  return h(
    "main",
    { class: "alone" },
    h(Empty, { icon: "key", title: t("This page cannot reach Deskhand"), text }),
  );
}
