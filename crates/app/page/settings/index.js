// The area Settings.

import { api, Card, h, Loaded, navigate, Page, Tabs, useLoad } from "../common/ui.js";
import { Models } from "./models.js";
import { Row } from "./parts.js";
import { Secrets } from "./secrets.js";
import { Servers } from "./servers.js";
import { t } from "./texts.js";

function About() {
  const load = useLoad(
    () =>
      /** @type {Promise<{ version: string, file: string, workspace: string }>} */ (
        api.get("settings/about")
      ),
  );
  const rows = load.value && [
    h(Row, { icon: "folder", title: t("Work folder"), detail: load.value.workspace }),
    h(Row, { icon: "file", title: t("Settings file"), detail: load.value.file }),
    h(Row, { icon: "info", title: t("Version"), detail: load.value.version }),
  ];
  return h(Loaded, { load }, h(Card, { isFlush: true }, h("ul", { class: "list" }, rows)));
}

/** @param {{ path: string[] }} props */
export default function SettingsPage({ path: [id, action] }) {
  const tabs = [
    { id: "models", title: t("Models"), content: h(Models, { isAdding: action === "add" }) },
    { id: "servers", title: t("MCP servers"), content: h(Servers, null) },
    { id: "secrets", title: t("Secrets"), content: h(Secrets, null) },
    { id: "about", title: t("About"), content: h(About, null) },
  ];
  const tab = tabs.find((tab) => tab.id === id) ?? tabs[0];
  return h(
    Page,
    { title: t("Settings"), lead: t("Recording a job and running it on a table need nothing from here.") },
    h(Tabs, { label: t("Settings"), tabs, current: tab.id, onChange: (id) => navigate(`/settings/${id}`) }),
    tab.content,
  );
}
