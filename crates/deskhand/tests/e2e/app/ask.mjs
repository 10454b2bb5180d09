import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { scenarios } from "./window.mjs";

const BOX = "What shall Deskhand do?";

await scenarios({
  async does_a_task({ page, see, click, fill, picture }) {
    await click("Ask");
    await page.getByLabel("What runs without a question").selectOption("ask");
    await picture("ask-welcome");
    await fill(BOX, "Write a note");
    await page.keyboard.press("Enter");

    await page.getByRole("heading", { name: "Create made.txt?" }).waitFor();
    await page.reload();
    await page.getByAltText("The screen now").waitFor();
    await page.getByAltText("After").first().waitFor();
    await picture("ask-question");
    await fill(BOX, "And be brief");
    await page.keyboard.press("Enter");
    await page.getByRole("list", { name: "Steps" }).getByText("And be brief").waitFor();
    await click("Approve");
    await page.getByRole("heading", { name: "Run this command?" }).waitFor();
    await page.getByLabel(/say what to do instead/).fill("Use no commands");
    await click("Deny");
    await see("I wrote the note in note.txt. <b id=planted>");
    assert.ok(existsSync("made.txt"));

    await click("Keep as a script");
    await fill("The script's name", "便条");
    await click("Keep");
    await see("Open the script");
    await picture("ask-kept");
    await click("Undo the file changes");
    await see("Undid: Write a note");
    assert.ok(!existsSync("made.txt"));
    await picture("ask-undone");
    await click("Redo");
    await see("Redid: Write a note");

    await click("Past runs");
    await see("Write a note");
    await picture("runs");
    await click("Write a note");
    await see("set textfield = 你好");
    await page.getByAltText("Before").first().waitFor();
    await picture("run");
    const [download] = await Promise.all([page.waitForEvent("download"), click("Save as a web page")]);
    assert.match(download.suggestedFilename(), /\.html$/);
  },

  async starts_a_task({ page, see, click, fill }) {
    await click("Ask");
    await fill(BOX, "Wait a while");
    await click("Send");
    await see("sleep 600");
    const stored = page.waitForResponse((response) => /Half a/.test(response.request().postData() ?? ""));
    await fill(BOX, "Half a thought");
    await stored;
  },

  async stops_it({ see, click }) {
    await click("Stop: Wait a while");
    await click("Ask");
    await see("Stopped.");
  },

  async takes_it_up({ see, click }) {
    await click("Ask");
    await click("Wait a while");
    await see("sleep 600");
    await click("Send");
    await see("Taken up again.");
  },

  async asks({ see, click, fill }, task, answer) {
    await click("Ask");
    await fill(BOX, task);
    await click("Send");
    await see(new RegExp(`^${answer}`));
  },
});
