// The MCP servers.

import {
  api,
  Badge,
  Button,
  h,
  Notice,
  TextField,
  toast,
  url,
  useAction,
  useLoad,
  useState,
} from "../common/ui.js";
import { FormDialog, RemoveButton, Row, Section } from "./parts.js";
import { t } from "./texts.js";

/** @typedef {{ name: string, program: string | null, origin: string | null, disabled_reason: string | null }} Server */

/** @param {string} text Lines of `NAME=VALUE`. */
function pairsIn(text) {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => {
    const at = line.indexOf("=");
    if (at < 1) throw new Error(t("The line “{line}” has no “=”.", { line }));
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
}

/** @param {{ onClose: () => void }} props */
function AddDialog({ onClose }) {
  const [source, setSource] = useState("");
  const [name, setName] = useState("");
  const [pairs, setPairs] = useState("");
  async function submit() {
    const kind = /^\s*https?:\/\//i.test(source) ? "headers" : "env";
    const names = await api.post("settings/servers", {
      source,
      name,
      env: [],
      headers: [],
      [kind]: pairsIn(pairs),
    });
    toast(t("Added {names}. Press Test to see that it works.", { names: names.join(", ") }));
    onClose();
  }
  return h(
    FormDialog,
    { title: t("Add a server"), submitTitle: t("Add"), submit, onClose },
    h(TextField, {
      label: t("Address, command or JSON"),
      rows: 4,
      value: source,
      onChange: setSource,
      required: true,
      placeholder: "https://mcp.example.com/mcp",
      hint: t(
        "Paste what the server's instructions give. A command runs on this computer with your rights, so add only one that you trust.",
      ),
    }),
    h(TextField, {
      label: t("Name"),
      value: name,
      onChange: setName,
      placeholder: t("Leave it empty to have one chosen."),
    }),
    h(TextField, {
      label: t("Variables, or headers for an address"),
      rows: 2,
      value: pairs,
      onChange: setPairs,
      hint: t("One NAME=VALUE on each line. The values are never shown again."),
    }),
  );
}

/** @param {{ server: Server, onChanged: () => void }} props */
function ServerRow({ server: { name, program, origin, disabled_reason }, onChanged }) {
  const path = url`settings/servers/${name}`;
  const [tools, setTools] = useState(/** @type {string[] | undefined} */ (undefined));
  const test = useAction(
    async (/** @type {boolean | undefined} */ logsIn = false) => {
      setTools(undefined);
      setTools(await api.post(`${path}/test`, { logs_in: logsIn }));
    },
    { quiet: true },
  );
  const result = test.error
    ? h(Notice, { tone: "bad" }, test.error)
    : tools &&
      h(
        Notice,
        { tone: "good", title: t("It works, and has {count} tools", { count: tools.length }) },
        tools.join(", "),
      );
  const detail = [program ?? origin, disabled_reason].filter(Boolean).join(" · ");
  return h(
    Row,
    { icon: "plug", title: name, badge: disabled_reason && h(Badge, null, t("Not started")), detail, result },
    !disabled_reason && [
      origin &&
        h(Button, { isSmall: true, disabled: test.isBusy, onClick: () => test.run(true) }, t("Log in")),
      h(Button, { isSmall: true, action: test }, t("Test")),
    ],
    h(RemoveButton, { name, path, onRemoved: onChanged }),
  );
}

export function Servers() {
  const [isAdding, setAdding] = useState(false);
  const load = useLoad(
    () => /** @type {Promise<{ servers: Server[], faults: string[] }>} */ (api.get("settings/servers")),
    [isAdding],
  );
  const rows = (load.value?.servers ?? []).map((server) =>
    h(ServerRow, { key: server.name, server, onChanged: load.reload }),
  );
  const text = t(
    "An MCP server gives tasks and scripts more tools, such as those of your ERP system or database.",
  );
  return h(
    Section,
    {
      load,
      rows,
      empty: { icon: "plug", title: t("No MCP server yet"), text },
      addTitle: t("Add a server"),
      onAdd: () => setAdding(true),
    },
    load.value?.faults.map((fault) => h(Notice, { tone: "warn" }, fault)),
    isAdding && h(AddDialog, { onClose: () => setAdding(false) }),
  );
}
