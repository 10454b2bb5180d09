import assert from "node:assert/strict";
import { scenarios } from "./window.mjs";

await scenarios({
  async runs_the_example({ page, see, click, go, picture }) {
    await click("Run the example");
    await page.locator("tr[aria-current=true]").waitFor();
    await picture("begin-running");
    await go("/begin");
    await see("The form now holds all 3 rows.");
    await picture("begin-done");
    // The second table is what the script has read back from the form.
    const [given, stored] = await page.getByRole("table").allInnerTexts();
    assert.equal(stored, given);
    await click("Record my own job");
    await see("How to record well");
  },
});
