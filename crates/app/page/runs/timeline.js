// Draws the items of a run.

import {
  Badge,
  Button,
  formatDuration,
  h,
  Icon,
  Notice,
  Picture,
  Spinner,
  url,
  useLayoutEffect,
  useRef,
  useState,
} from "../common/ui.js";
import { Diff, Prose } from "./text.js";
import { t } from "./texts.js";

/** How many more items show at a time. A long batch has far more than a page can hold. */
const PAGE_ITEMS = 120;
/** A user who has scrolled up further than this is not taken to new items. */
const FOLLOW_PIXELS = 120;

/** @type {Record<string, import("../common/ui.js").IconName>} */
const KIND_ICONS = {
  read: "file",
  search: "search",
  edit: "edit",
  execute: "terminal",
  poll: "clock",
  look: "eye",
  operate: "pointer",
  input: "pointer",
  remote: "plug",
  script: "play",
};

/** @param {{ call: import("./story.js").Call, isUnderWay: boolean }} props */
function Call({ call: { name, kind, text, result }, isUnderWay }) {
  const tone = isUnderWay ? "info" : result?.ok === false ? "bad" : "plain";
  const line = [
    h(
      "span",
      { class: `tile ${tone}` },
      isUnderWay ? h(Spinner, null) : h(Icon, { name: KIND_ICONS[kind] ?? "model" }),
    ),
    h("span", { class: "grow" }, h("b", null, name), " ", text),
    result && h("span", { class: "muted small" }, formatDuration(result.elapsed_ms / 1000)),
  ];
  if (!result?.ok || !result.text) return h("div", { class: "line" }, line);
  return h("details", null, h("summary", { class: "line" }, line), h("pre", { tabIndex: 0 }, result.text));
}

/** @param {{ item: import("./story.js").Item, trace: string, isUnderWay: boolean }} props */
function Content({ item, trace, isUnderWay }) {
  switch (item.type) {
    case "call":
      return h(Call, { call: item, isUnderWay });
    case "said":
      return h(Prose, { text: item.text });
    case "plan":
      return h(Notice, { tone: "plain", title: t("Plan") }, item.text);
    case "failure":
      return h("pre", { tabIndex: 0, "aria-label": t("Failed") }, item.text);
    case "diff":
      return [h("code", null, item.path), h(Diff, { text: item.text })];
    case "question": {
      const tone = item.isApproved ? "good" : "warn";
      const answer = item.isApproved ? t("You approved.") : t("You said no.");
      return h(
        "p",
        { class: "row muted" },
        item.text,
        item.isApproved !== undefined && h(Badge, { tone }, answer),
      );
    }
    case "acted": {
      /** @type {(alt: string, shot: import("./story.js").Shot | null) => import("../common/ui.js").Children} */
      const picture = (alt, shot) =>
        shot &&
        h(Picture, { path: url`runs/${trace}/pictures/${shot.file}`, alt, mark: shot, isZoomable: true });
      return [
        h(
          "div",
          { class: "grow" },
          h("code", { class: item.ok ? undefined : "removed" }, item.text),
          h("p", { class: "muted small clip" }, item.window),
        ),
        picture(t("Before"), item.before),
        picture(t("After"), item.after),
      ];
    }
    case "end": {
      const tone = item.outcome === "done" ? "good" : item.outcome === "stopped" ? "plain" : "bad";
      return h(Notice, { tone }, h(Prose, { text: item.text }));
    }
    default:
      return h("p", { class: "lines" }, item.text);
  }
}

/** The nearest ancestor that scrolls. @param {HTMLElement | null | undefined} element @returns {HTMLElement | undefined} */
function scrollerOf(element) {
  if (!element) return undefined;
  return getComputedStyle(element).overflowY === "auto" ? element : scrollerOf(element.parentElement);
}

/** Keeps the end of a growing list in view, unless the user has scrolled away from it. @param {boolean} isFollowing */
function useFollowing(isFollowing) {
  const ref = useRef(/** @type {HTMLOListElement | null} */ (null));
  useLayoutEffect(() => {
    const [list, scroller] = [ref.current, scrollerOf(ref.current)];
    if (!isFollowing || !list || !scroller) return;
    let height = 0;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = scroller.scrollTop + scroller.clientHeight >= height - FOLLOW_PIXELS;
      height = scroller.scrollHeight;
      if (wasAtEnd) scroller.scrollTop = height;
    });
    observer.observe(list);
    return () => observer.disconnect();
  }, [isFollowing]);
  return ref;
}

/**
 * Its children are further items, at the end. With `isFollowing`, which a live run implies, that end is kept in view.
 * @param {{ story: import("./story.js").Story, trace: string, isLive: boolean, isFollowing?: boolean, children?: import("../common/ui.js").Children }} props
 */
export function Timeline({ story, trace, isLive, isFollowing = isLive, children }) {
  const [ref, [count, setCount]] = [useFollowing(isFollowing), useState(PAGE_ITEMS)];
  const cut = Math.max(0, story.items.length - count);
  // A batch is shown from the start of a row, unless that is far up.
  const heading = story.items.findLastIndex((item, index) => index <= cut && item.type === "row");
  const first = heading >= 0 && cut - heading < PAGE_ITEMS ? heading : cut;
  const items = story.items
    .slice(first)
    .map((item, index) =>
      h(
        "li",
        { key: first + index, class: `item-${item.type}`, title: new Date(item.at).toLocaleTimeString() },
        h(Content, { item, trace, isUnderWay: isLive && item.type === "call" && story.isUnderWay(item) }),
      ),
    );
  const showEarlier = () => setCount(count + PAGE_ITEMS);
  const earlier =
    first > 0 &&
    h(Button, { isSmall: true, onClick: showEarlier }, t("Show earlier steps ({count})", { count: first }));
  return h(
    "ol",
    { ref, class: "timeline", "aria-label": t("Steps") },
    earlier && h("li", null, earlier),
    items,
    children,
  );
}
