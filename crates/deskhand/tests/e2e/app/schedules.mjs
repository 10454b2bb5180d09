import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { scenarios } from "./window.mjs";

await scenarios({
  async looks_after_schedules({ page, see, click, fill, go, picture }) {
    await go("/schedules");
    await click("Add a schedule");
    await page.getByLabel("When", { exact: true }).selectOption({ label: "Every day" });
    await fill("Time", "07:15");
    await fill("word", "hello");
    await click("Next");
    await see("[shell:echo {{word}} >> out.txt]");
    await picture("approval");
    assert.equal(readFileSync("../home/crontab", "utf8"), "");
    await click("Approve");
    await see("Next: ");
    assert.match(readFileSync("../home/crontab", "utf8"), /^15 7 \* \* \* /);
    await click("Run now");
    await see("The script ran to its end.");

    const script = "../deskhand/scripts/note.md";
    writeFileSync(script, readFileSync(script, "utf8").replace("{{word}}", "{{word}} again"));
    await page.reload();
    await click("Approve again");
    await see("[shell:echo {{word}} again >> out.txt]");
    await click("Approve");
    await see("The schedule is set.");
    await click("Run now");
    await page.getByText("The script ran to its end.").nth(1).waitFor();
    await click("Close");
    await click("Remove note");
    await click("Remove");
    await see("Nothing is scheduled");

    await go("/schedules/note");
    await fill("The schedule's name", "inbox");
    await page.getByLabel("When", { exact: true }).selectOption("folder");
    await click("Next");
    await click("Approve");
    await see("The schedule is set.");
    writeFileSync("inbox/note/words.csv", "word\none\ntwo\n");
    await click("Run now");
    await see("Rows entered: 2. Not entered: 0. To check: 0.");
    await click("See its rows");
    await see("Finished. Rows entered: 2.");
  },
});
