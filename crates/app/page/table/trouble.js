// Shows what went wrong in a row or a run.

import { h, Picture, url } from "../common/ui.js";
import { t } from "./texts.js";

/** The report as the command line gives it, for whoever is asked to help. @param {{ text: string, isOpen?: boolean }} props */
export function Report({ text, isOpen }) {
  return h(
    "details",
    { class: "table-report small", open: isOpen },
    h("summary", { class: "muted" }, t("Technical details")),
    h("pre", null, text),
  );
}

/** @param {{ trouble: import("./types.js").Trouble }} props */
export function Findings({ trouble }) {
  return [
    trouble.app_message &&
      h(
        "blockquote",
        { class: "table-said" },
        h("p", { class: "muted small" }, t("The app said")),
        trouble.app_message,
      ),
    trouble.step && h("p", { class: "muted small" }, trouble.step),
    trouble.report && h(Report, { text: trouble.report }),
  ];
}

/**
 * Puts the picture of the screen beside its children, if the trouble has one.
 * @param {{ script: string, trouble: import("./types.js").Trouble | null, children?: import("../common/ui.js").Children }} props
 */
export function WithScreen({ script, trouble, children }) {
  if (!trouble?.picture) return children;
  const picture = h(Picture, {
    path: url`table/${script}/pictures/${trouble.picture}`,
    alt: t("The screen at that moment"),
    isZoomable: true,
  });
  return h("div", { class: "table-evidence" }, children, h("div", null, picture));
}
