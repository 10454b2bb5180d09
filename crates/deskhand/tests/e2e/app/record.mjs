import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { scenarios } from "./window.mjs";

await scenarios({
  async records({ page, see, click, fill, go, picture }, name) {
    await go("/record");
    await fill("What is the job called?", "a/b");
    await page.getByRole("radio", { name: /HomeBank/ }).check();
    await click("Start recording");
    await see("cannot be a script's name");

    await fill("What is the job called?", "empty");
    await click("Start recording");
    await see("Recording is on: empty");
    await click("Stop and save");
    await see("Nothing was recorded");

    await fill("What is the job called?", name);
    await click("Start recording");
    await see(`Recording is on: ${name}`);
    writeFileSync("recording.txt", "on");
    await see('Click "Add".');
    await page.reload();
    await see('Fill in "Amount".');
    await picture("record-live");

    await see("Recorded and saved.");
    await see("Column: payee");
    const shown = page.getByRole("img", { name: 'Fill in "Amount".' });
    assert.ok(
      await shown.evaluate((/** @type {HTMLImageElement} */ image) =>
        image.decode().then(() => image.naturalWidth > 100),
      ),
    );
    await picture("record-saved");
  },

  async leaves_a_recording({ see, click, fill, go }, name) {
    await go("/record");
    await fill("What is the job called?", name);
    await click("Start recording");
    await see(`Recording is on: ${name}`);
    writeFileSync(`${name}.txt`, "on");
    await see("Press ctrl+");
  },

  async opens_the_private_desktop({ see, click, go, picture }) {
    await go("/record");
    await see("Wayland lets no program watch");
    await picture("record-wayland");
    await click("Open the private desktop");
    await see("has opened in a window of its own");
  },

  async quits_the_private_desktop({ page, see, click, go }) {
    await go("/record");
    await see("This is the private desktop");
    await Promise.all([page.waitForRequest(/quit/), click("Quit")]);
    await page
      .getByText("Deskhand has gone")
      .waitFor()
      .catch(() => assert.ok(page.isClosed()));
  },
});
