import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { scenarios } from "./window.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** Drops a file on the page, as from a file manager. @param {Page} page @param {string} name */
async function drop(page, name) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, bytes }) => {
      const files = new DataTransfer();
      files.items.add(new File([Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0))], name));
      return files;
    },
    { name, bytes: readFileSync(name, "base64") },
  );
  await page.locator(".table-drop, .table-rows").dispatchEvent("drop", { dataTransfer });
}

/** @param {Page} page @param {string} label @param {string} option */
const select = (page, label, option) =>
  page.getByLabel(label, { exact: true }).selectOption({ label: option });

await scenarios({
  async enters_rows({ page, see, click, go, picture }) {
    await click("中文");
    await go("/table");
    await click("add");
    await see("把表格拖到这里");
    await drop(page, "一月.csv");
    await see("请为每个值选择对应的列");
    await select(page, "customer", "客户（张三）");
    await see("请为这些值选择对应的列：amount");
    await select(page, "amount", "金额（5）");
    await see("第 4 行：金额：“七”不是数字");
    assert(await page.getByRole("button", { name: "先试一行" }).isDisabled());
    await picture("faults");
    await click("不录入这些行");
    await click("先试一行");
    await click("始终批准");
    await see("试录的一行已经录入");
    assert.equal(readFileSync("stored.txt", "utf8"), "张三,5\n");

    await click("录入其余 2 行");
    await see("第 3 行：There is no stock.");
    const saved = page.waitForEvent("download");
    await click("下载录入报告");
    await (await saved).saveAs("results.xlsx");
    await click("去核对");
    await page.getByRole("dialog").getByAltText("当时的屏幕").waitFor();
    await picture("check");
    await click("没有，需要重新录入");
    await see("还有 2 行待录入");
    await click("录入其余 2 行");
    await see("已完成，共录入 3 行");

    // The mended file has another name, as a second download does.
    await drop(page, "一月 (1).csv");
    await see("其中 3 行已从“一月”录入过");
    await click("录入其余 1 行");
    await see("已完成，共录入 4 行");
    await drop(page, "一月.csv");
    await click("不录入这些行");
    await see("另有 1 行你选择了不录入");
    await click("清除录入记录");
    await see("应用里已有的行会被重复录入");
    await click("清除录入记录");
    await see("有 3 行可以录入");
  },

  async keeps_the_recorded_and_the_corrected_row_from_a_second_entry({ page, see, click, go, picture }) {
    await go("/table/add");
    await drop(page, "pay.csv");
    await see("Row 2 looks like the one that you entered while recording");
    await see("1 · 2026-01-02 · Ann · 3500.00 · rent");
    await see("These were guessed.");
    await see("The script's example: Ann");
    assert(await page.getByRole("button", { name: "Try one row" }).isDisabled());
    await picture("recorded");
    await click("Yes, it is there");
    await click("Run the rest (2)");
    await see("Finished. Rows entered: 3.");

    writeFileSync(
      "pay.csv",
      `${readFileSync("pay.csv", "utf8").replace("ink", "paper")}4,2026-01-05,Di,8,tea\n`,
    );
    await drop(page, "pay.csv");
    await see("Row 3: This row was entered before, when “Memo” was “ink”.");
    await click("Check now");
    await click("Yes, do not enter it");
    await see("Still to enter: 1.");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await click("Run the rest (1)");
    await see("Finished. Rows entered: 4.");

    await page.getByLabel("note", { exact: true }).selectOption({ label: "The same value for every row" });
    await see("At the last run, those were the rows 2-5.");
  },

  async pauses_and_stops({ page, see, click, go, picture }) {
    await go("/table/add");
    const chooser = page.waitForEvent("filechooser");
    await click("Choose a file");
    await (await chooser).setFiles("rows.csv");
    await click("Run all (1000)");
    await see("Entering row 2");
    await click("Pause");
    await see("Pausing once this row is finished");
    writeFileSync("1.go", "");
    await see("Paused.");
    await page.reload();
    await see("1 of 1000 rows");
    assert.equal(readFileSync("out.txt", "utf8"), "1\n");
    await click("Go on");
    await see(/about .* left/);
    await picture("running");
    await click("Stop");
    await see("Stopping once this row is finished");
    writeFileSync("2.go", "");
    await see("Rows entered: 2. Still to enter: 998.");
    await click("Run the rest (998)");
    await see("of 998 rows");
    await see("Note it.");
  },

  async stops_with_the_window({ page, see, go }) {
    await go("/table/add");
    await see("of 998 rows");
    const kept = page.waitForResponse("**/api/drafts");
    await page.getByLabel("Stop if I close this window").check();
    await kept;
  },

  async shows_any_table({ page, see, click, fill, go }) {
    await go("/table/add");
    await fill("name", "Ann");
    await fill("day", "soon");
    await see("“soon” is no date.");
    await fill("day", "2026年2月3日");
    await click("Run once");
    await click("Approve");
    await see("The script ran to its end.");

    await drop(page, "broken.xlsx");
    await see("save it as .xlsx with no password");
    await drop(page, "long.csv");
    await see("may be 2026-01-05 or 2026-05-01");
    await select(page, "Dates in the table", "Day/month/year");
    await see("Rows ready to enter: 10000.");
    await see("5/1/2026 is entered as 2026-01-05");
    await page.getByRole("grid").press("End");
    await see("<b>10000</b>");
    assert((await page.getByRole("row").count()) < 40);
    await page.keyboard.press("Enter");
    await click("Leave this row out");
    await see("Rows ready to enter: 9999.");

    await drop(page, "book.xlsx");
    await select(page, "Sheet", "Sheet: March");
    await see("Choose a column or a value for: name");
    await page.getByRole("gridcell", { name: "Bo" }).waitFor();
    await select(page, "name", "who (Bo)");
    await select(page, "day", "when (2026-03-04)");
    await click("Run all (1)");
    await click("Approve");
    await see("Finished. Rows entered: 1.");
  },
});
