import assert from "node:assert/strict";
import { scenarios } from "./window.mjs";

/**
 * Collects what the server answers, but for its endless stream. The returned function gives all that so far.
 * @param {import("playwright-core").Page} page
 */
function overhear(page) {
  /** @type {Promise<string>[]} */
  const bodies = [];
  page.on(
    "response",
    (response) => response.url().endsWith("/topics") || bodies.push(response.text().catch(() => "")),
  );
  return async () => (await Promise.all(bodies)).join("\n");
}

await scenarios({
  async adds_a_model({ page, see, click, fill, picture }, address, key) {
    const heard = overhear(page);
    await click("Ask");
    await see("Asking needs a model");
    await picture("ask-no-model");
    await click("Add a model");
    await click("List the models");
    await see("no Ollama answers");
    await page.getByLabel("Provider").selectOption("custom");
    await fill("Address", address);
    await fill("API key", "sk-wrong-0123456789");
    await fill("Model", "m");
    await click("Test and save");
    await see("the service rejected the key");
    await picture("model-refused");
    await fill("API key", key);
    await page.keyboard.press("Enter");
    await see("m works, and is now in use.");
    await page.getByRole("listitem", { name: "m", exact: true }).waitFor();
    await click("Test");
    await see("It works");
    await picture("models");

    await click("Ask");
    await fill("What shall Deskhand do?", "Say hello");
    await click("Send");
    await see("Hello from the model.");
    assert.doesNotMatch(await heard(), /0123456789/);
  },

  async removes_the_model({ see, click }) {
    await click("Settings");
    await click("Remove m");
    await see("Remove m?");
    await click("Remove");
    await see("No model yet");
  },

  async adds_servers_and_secrets({ page, see, seeNo, click, fill, picture }, server, password) {
    const heard = overhear(page);
    /** @param {string} name */
    const row = (name) => page.getByRole("listitem", { name, exact: true });
    await click("Settings");
    await click("MCP servers");
    await see("No MCP server yet");
    for (const [name, source] of [
      ["everything", server],
      ["missing", "no-such-server --token t-0123456789"],
    ]) {
      await click("Add a server");
      await fill("Address, command or JSON", source);
      await fill("Name", name);
      await fill("Variables, or headers for an address", "TOKEN=v-0123456789");
      await picture("server-new");
      await click("Add");
      await row(name).getByRole("button", { name: "Test" }).click();
    }
    await row("everything").getByText("It works, and has 14 tools").waitFor();
    await row("missing").getByText("was not found").waitFor();
    await picture("servers");
    await click("Remove missing");
    await see("Remove missing?");
    await click("Remove");
    await row("missing").waitFor({ state: "detached" });

    await click("Secrets");
    for (const name of ["old", "财务"]) {
      await click("Add a secret");
      await fill("Name", name);
      await fill("Password", password);
      await click("Save");
      await see("Name an app or a site");
      await picture("secret-new");
      await fill("Apps that may get it", "erp");
      await click("Save");
      await row(name).waitFor();
    }
    await click("Change 财务");
    await fill("Apps that may get it", "erp，ledger*");
    await click("Save");
    await see("For erp, ledger*");
    await picture("secrets");
    await click("Remove old");
    await see("Remove old?");
    await click("Remove");
    await seeNo(/^old$/);
    assert.doesNotMatch(await heard(), /0123456789/);
  },
});
