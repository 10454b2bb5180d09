// The areas of the window, in the order of the navigation. The first is the start page.

import { runs } from "./runs/index.js";

/** @type {import("./shared/ui.js").Area[]} The areas in which work is done. */
export const doing = [];

/** @type {import("./shared/ui.js").Area[]} The areas in which it is looked after. */
export const keeping = [runs];
