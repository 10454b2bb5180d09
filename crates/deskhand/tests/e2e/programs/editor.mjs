// Plays an editor: it approves edits, refuses the rest, and cancels `sleep`. Prints all that it hears.
// Usage: node editor.mjs DESKHAND [PROMPT...]. With no prompt, it edits, cancels and reloads.
// The prompt `mode:ID` switches the mode, and `list` lists the sessions.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";

/** @param {unknown} message */
const print = (message) => console.log(JSON.stringify(message));
const deskhand = spawn(process.argv[2] ?? "", ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const stream = ndJsonStream(Writable.toWeb(deskhand.stdin), Readable.toWeb(deskhand.stdout));

const editor = client({ name: "editor" })
  .onRequest("session/request_permission", ({ params }) => {
    print(params);
    const kind = params.toolCall.content?.[0]?.type === "diff" ? "allow_once" : "reject_once";
    const optionId = params.options.find((option) => option.kind === kind)?.optionId ?? "";
    return { outcome: { outcome: "selected", optionId } };
  })
  .onNotification("session/update", async ({ params: { sessionId, update }, agent }) => {
    print(update);
    if (update.sessionUpdate === "tool_call" && update.title === "shell sleep 600") {
      await agent.notify("session/cancel", { sessionId });
    }
  });

await editor.connectWith(stream, async (agent) => {
  await agent.request("initialize", { protocolVersion: 1 });
  const place = { cwd: process.cwd(), mcpServers: [] };
  const { sessionId, modes } = await agent.request("session/new", place);
  print({ sessionId, modes });
  /** @param {import("@agentclientprotocol/sdk").ContentBlock[]} prompt */
  const send = (...prompt) =>
    agent
      .request("session/prompt", { sessionId, prompt })
      .then(print, (error) => print({ error: error.message }));
  const prompts = process.argv.slice(3);
  for (const text of prompts) {
    if (text === "list") print(await agent.request("session/list", { cwd: place.cwd }));
    else if (text.startsWith("mode:")) {
      await agent.request("session/set_mode", { sessionId, modeId: text.slice("mode:".length) });
    } else await send({ type: "text", text });
  }
  if (prompts.length > 0) return;
  await send(
    { type: "text", text: "Edit" },
    { type: "resource_link", name: "a", uri: pathToFileURL("a.txt").href },
  );
  await send({ type: "text", text: "Wait" });
  await agent.request("session/load", { sessionId, ...place });
  await send({ type: "text", text: "Fail" });
});
deskhand.stdin.end();
await once(deskhand, "exit");
