import { writeFileSync } from "node:fs";
import { scenarios } from "./window.mjs";

await scenarios({
  async takes_a_table_out({ page, see, click, fill, picture }) {
    await click(/^Or take a table out of an app/);
    await page.getByRole("radio", { name: "Stock" }).check();
    await fill("The file's name", "stock.csv");
    await page.getByLabel("Add the date to the name").uncheck();
    await picture("export-form");
    await click("Point at the table");
    await see("Waiting for you to point at the table");
    writeFileSync("pointing.txt", "on");

    await click("Export now");
    await click("Approve");
    await see("Exported 60 rows to stock.csv.");
    await see(process.cwd());
    await picture("export-done");

    await click("Add a step");
    await page.getByLabel("What the step does").selectOption({ label: "Export a table" });
    await fill("The file's name", "copy");
    await click("Save");
    await see("copy-(the day's date).xlsx");
  },
});
