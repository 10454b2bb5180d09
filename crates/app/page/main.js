// Starts the page: it fetches what the frame needs, draws that, and keeps listening to the server.

import { areaOf } from "./areas.js";
import { api } from "./common/api.js";
import { loadDrafts } from "./common/drafts.js";
import { followHistory, route } from "./common/router.js";
import { listen } from "./common/topics.js";
import { Frame, Lost } from "./frame/index.js";
import { applyLooks } from "./frame/looks.js";
import { h, render } from "./vendor/preact.mjs";

// The first area is fetched while the server answers.
const area = areaOf(route.value[0]).load();
/** @type {{ is_watching: boolean, language: string, drafts: Record<string, unknown> } | null} */
const start = await api.get("start").catch(() => null);
loadDrafts(start?.drafts ?? {});
applyLooks(start?.language ?? navigator.language);
followHistory();
await Promise.allSettled([area]);
render(start ? h(Frame, { isWatching: start.is_watching }) : h(Lost, null), document.body);
if (start) listen();
