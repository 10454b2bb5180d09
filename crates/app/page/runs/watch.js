// The page of `--watch` and `deskhand watch`, which follows whatever runs.

import { api, Empty, h, Page, Tabs, usePolling, useState } from "../common/ui.js";
import { t } from "./texts.js";
import { RunPage } from "./view.js";

const POLL_MS = 300;

/** @typedef {{ runs: import("./view.js").Live[], last: string | null }} LiveRuns */

/** @param {{ children?: import("../common/ui.js").Children }} props */
export function WatchPage({ children }) {
  const [{ runs, last }, setLive] = useState(/** @type {LiveRuns} */ ({ runs: [], last: null }));
  const [chosen, setChosen] = useState("");
  usePolling(async () => {
    /** @type {LiveRuns} */
    const live = await api.get("live");
    setLive((before) => {
      const now = { runs: live.runs, last: live.last ?? live.runs[0]?.trace ?? before.last };
      return JSON.stringify(now) === JSON.stringify(before) ? before : now;
    });
    return POLL_MS;
  }, []);
  const run = runs.find((run) => run.id === chosen) ?? runs.find((run) => run.question) ?? runs.at(0);
  const trace = run?.trace ?? last;
  if (!trace) {
    const text = t("Start a task or a script, and this page follows it.");
    return h(
      Page,
      { title: "Deskhand" },
      children,
      h(Empty, { icon: "eye", title: t("Nothing is running"), text }),
    );
  }
  const tabs = runs.map(({ id, workspace }) => ({ id, title: workspace }));
  const choice =
    run && runs.length > 1 && h(Tabs, { label: t("Live runs"), tabs, current: run.id, onChange: setChosen });
  return h(RunPage, { key: trace, trace, isWatching: true }, children, choice);
}
