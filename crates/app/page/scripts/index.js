// The saved scripts: their list, and the editor of one.

import { h } from "../shared/ui.js";
import { Editor } from "./editor.js";
import { List } from "./list.js";
import { t } from "./texts.js";

/** @param {{ path: string[] }} props */
function ScriptsPage({ path: [name] }) {
  return name ? h(Editor, { key: name, name }) : h(List, null);
}

/** @type {import("../shared/ui.js").Area} */
export const scripts = { id: "scripts", icon: "script", title: () => t("Scripts"), Page: ScriptsPage };
