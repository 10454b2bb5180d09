import assert from "node:assert/strict";
import { scenarios } from "./window.mjs";

await scenarios({
  async follows({ page, see, click, picture }, markup) {
    await page.getByRole("heading", { name: "Create approved.txt?" }).waitFor();
    for (const text of ["Write the note", markup, "cost 0.0", "tools over stdio", "+<script>"])
      await see(text);
    await page.getByAltText("The screen now").waitFor();
    await page.locator(".target").first().waitFor();
    assert.equal(await page.locator("#planted").count(), 0);
    assert.equal(await page.title(), "Deskhand watch");
    await picture("watch");

    await page.getByRole("button", { name: "Approve" }).focus();
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Run this command?" }).waitFor();
    await click("Deny");
    await see("act Wait");
    await click("Stop");
    await see("Stopped.");
    await see("Deskhand has ended");
  },
});
