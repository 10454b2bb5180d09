// Draws diffs and a model's Markdown. Every piece becomes a text node, so none can become markup or a link.

import { h } from "../common/ui.js";

/** @type {Record<string, string>} */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "muted" };

/** @param {{ text: string }} props */
export function Diff({ text }) {
  // The position of the first change says nothing to most users.
  const lines = text
    .replace(/^@@.*\n/, "")
    .trimEnd()
    .split("\n");
  return h(
    "pre",
    { class: "diff", tabIndex: 0 },
    lines.map((line) => h("span", { class: LINE_CLASSES[line[0]] }, `${line}\n`)),
  );
}

/** @param {string} text */
function inline(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*|^#{1,6} .+$)/m).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (piece.startsWith("`")) return h("code", null, piece.slice(1, -1));
    return h("strong", null, piece.startsWith("#") ? piece.replace(/^#+ /, "") : piece.slice(2, -2));
  });
}

/** Code, bold text and headings are set off. Lists and tables read well enough as they are written.
 * @param {{ text: string }} props */
export function Prose({ text }) {
  const blocks = text.split(/^```.*$\n?/m).map((block, at) => {
    if (block.trim() === "") return null;
    return at % 2 === 1 ? h("pre", null, block.trimEnd()) : h("p", { class: "lines" }, inline(block.trim()));
  });
  return h("div", { class: "prose stack" }, blocks);
}
