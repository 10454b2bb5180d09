import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { scenarios } from "./window.mjs";

/** A button of the step with this title. @param {import("playwright-core").Page} page @param {string} step @param {string} name */
const tool = (page, step, name) => page.getByRole("listitem", { name: step }).getByRole("button", { name });

await scenarios({
  async says_what_to_do_with_none({ see, click, go }) {
    await go("/scripts/absent");
    await see("There is no such script");
    await click("Scripts");
    await see("No scripts yet");
  },

  async edits({ page, see, seeNo, click, fill, go, picture }, file) {
    await go("/scripts");
    await see("Has faults");
    await picture("scripts-list");
    await click("broken");
    await see("Line 2: `clik` is no verb");
    await click("Delete the script");
    await click("Delete");
    await seeNo("broken");
    await click("order");
    await see("My *own* <b>notes</b>.");

    // The focus follows a step that moves.
    await tool(page, "Third.", "Move up").press("Enter");
    await tool(page, "Third.", "Move down").and(page.locator(":enabled")).waitFor();
    await page.keyboard.press("Enter");
    await tool(page, "Third.", "Move up").and(page.locator(":disabled")).waitFor();

    await tool(page, "First.", "Delete this step").click();
    await seeNo("First.");
    await click("Undo");
    await see("First.");
    await tool(page, "Second.", "Delete this step").click();
    await seeNo("Second.");

    await tool(page, "Third.", "Rename this step").click();
    await Promise.all([
      page.waitForResponse((sent) => !!sent.request().postData()?.includes("最后")),
      fill("What the step does", "最后"),
    ]);
    await page.reload();
    await page.getByLabel("What the step does").press("Enter");
    await seeNo("Third.");

    await click("Always: Bob");
    await page.getByLabel("From a column of the table").check();
    await fill("The column's heading", "客户");
    await picture("scripts-value");
    await click("Save");
    await see("Column: 客户");

    await click("Add a step");
    await page.getByLabel("What the step does").selectOption({ label: "Press a key" });
    await fill("The key, such as enter or ctrl+s", "ctrl+nothing");
    await page.getByLabel("After the step").selectOption({ label: "1. 最后" });
    await click("Save");
    await see("names no key");
    await fill("The key, such as enter or ctrl+s", "ctrl+s");
    await picture("scripts-add");
    await click("Save");
    await see("Press ctrl+s.");

    await click("Text");
    await fill("The script's text", "Lost?");
    appendFileSync(file, "From outside.\r\n");
    await click("Save");
    await see("was changed elsewhere, so nothing was written");
    await see("The file has changed since you began this text");
    await picture("scripts-conflict");
    assert.equal(await page.getByLabel("The script's text").inputValue(), "Lost?");
    assert.ok(await page.getByRole("button", { name: "Undo" }).isDisabled());
  },

  async renames_in_chinese({ see, click, fill, go }) {
    await click("中文");
    await go("/scripts/broken");
    await see("第 2 行：`clik` 不是可用的操作");
    await go("/scripts/inner");
    await click("改名");
    await fill("脚本的名称", "outer");
    await click("改名");
    await see("已经有");
    await fill("脚本的名称", "内层");
    await click("改名");
    await see("脚本“outer”按原来的名称运行它");
    await click("仍然改名");
    await see("内层");
  },

  async tries_and_points({ page, see, go, picture }) {
    await go("/scripts/closed");
    await tool(page, "Add.", "Try this step").click();
    await see("The app is not open.");
    await picture("scripts-failed");

    await go("/scripts/note");
    await tool(page, "Note.", "Try this step").click();
    await see("It worked.");
    await tool(page, 'Click "File".', "Point at the target again").click();
    await see("rest the mouse on the field or button");
    writeFileSync("pointing.txt", "on");
    await page.getByRole("img", { name: 'Click "Help".' }).waitFor();
  },
});
