import assert from "node:assert/strict";
import { scenarios } from "./window.mjs";

await scenarios({
  async chooses_and_sees_the_end({ page, see, click }, pid) {
    await click("Past runs");
    await see("Nothing has run yet");
    assert.equal(new URL(page.url()).hash, "");
    await click("Use the dark theme");
    await click("中文");
    await see("还没有运行过任何工作");
    await page.reload();
    await see("还没有运行过任何工作");

    const stranger = await page.context().browser()?.newPage();
    await stranger?.goto(page.url());
    await stranger?.getByText("This page cannot reach Deskhand").waitFor();

    process.kill(Number(pid), "SIGKILL");
    await see("Deskhand 已退出");
  },

  async finds_the_choices({ page, see }) {
    await see("运行记录");
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  },
});
