// The saved scripts: their list, and the editor of one.

import { h } from "../common/ui.js";
import { Editor } from "./editor.js";
import { List } from "./list.js";

/** @param {{ path: string[] }} props */
export default function ScriptsPage({ path: [name] }) {
  return name ? h(Editor, { key: name, name }) : h(List, null);
}
