// The areas of the window, in the order of the navigation. The first is the start page.

import { ask } from "./ask/index.js";
import { begin } from "./begin/index.js";
import { record } from "./record/index.js";
import { runs } from "./runs/index.js";
import { schedules } from "./schedules/index.js";
import { scripts } from "./scripts/index.js";
import { settings } from "./settings/index.js";
import { table } from "./table/index.js";

/** @type {import("./shared/ui.js").Area[]} The areas in which work is done. */
export const doing = [begin, record, scripts, table, ask];

/** @type {import("./shared/ui.js").Area[]} The areas in which it is looked after. */
export const keeping = [schedules, runs, settings];
