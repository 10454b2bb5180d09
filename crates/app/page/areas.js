// The areas of the window, in the order of the navigation. The first is the start page.

import { translator } from "./common/ui.js";

/**
 * @typedef {object} Area
 * @property {string} id The first part of its addresses.
 * @property {import("./common/ui.js").IconName} icon
 * @property {() => string} title
 * @property {() => Promise<{ default: AreaPage }>} load Fetches its page at first use, so that the window opens sooner.
 */

/** @typedef {(props: { path: string[] }) => import("./common/ui.js").Children} AreaPage Gets the address's parts after the id. */

const t = translator({
  Begin: "开始",
  Record: "录制",
  Scripts: "脚本",
  "Run on a table": "按表格运行",
  "Take a table out": "导出表格",
  Ask: "交给 AI",
  Schedules: "定时任务",
  "Past runs": "运行记录",
  Settings: "设置",
});

/** @type {Area[]} The areas in which work is done. */
export const workAreas = [
  { id: "begin", icon: "home", title: () => t("Begin"), load: () => import("./begin/index.js") },
  { id: "record", icon: "record", title: () => t("Record"), load: () => import("./record/index.js") },
  { id: "scripts", icon: "script", title: () => t("Scripts"), load: () => import("./scripts/index.js") },
  { id: "table", icon: "table", title: () => t("Run on a table"), load: () => import("./table/index.js") },
  {
    id: "export",
    icon: "download",
    title: () => t("Take a table out"),
    load: () => import("./export/index.js"),
  },
  { id: "ask", icon: "chat", title: () => t("Ask"), load: () => import("./ask/index.js") },
];

/** @type {Area[]} The areas in which that work is scheduled, reviewed and set up. */
export const upkeepAreas = [
  { id: "schedules", icon: "clock", title: () => t("Schedules"), load: () => import("./schedules/index.js") },
  { id: "runs", icon: "history", title: () => t("Past runs"), load: () => import("./runs/index.js") },
  { id: "settings", icon: "settings", title: () => t("Settings"), load: () => import("./settings/index.js") },
];

/** The area called `id`, or else the start page. @param {string | undefined} id */
export function areaOf(id) {
  return [...workAreas, ...upkeepAreas].find((area) => area.id === id) ?? workAreas[0];
}
