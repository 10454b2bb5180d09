// Runs a scenario in Chromium. A file that calls `scenarios` takes the arguments ADDRESS SCENARIO [ITS OWN...].
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createRequire } from "node:module";

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(new URL("../../../../../target/npm/", import.meta.url))("playwright-core");
/** Far more than anything takes, and well below the time after which the test kills this process unheard. */
const PATIENCE_MS = Number(process.env.DESKHAND_PATIENCE_MS ?? 60_000);

/** The ways in which a person uses the page. @param {import("playwright-core").Page} page */
function user(page) {
  /** A dialog that is open takes the click before the page behind it. */
  const front = async () =>
    (await page.locator("dialog:modal").count()) > 0 ? page.locator("dialog:modal").last() : page;
  return {
    page,
    /** Loads the page at `path`, as a reload would. @param {string} path */
    go: (path) => page.goto(new URL(path, page.url()).href),
    /** @param {string | RegExp} text */
    see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** @param {string | RegExp} text */
    seeNo: (text) => page.getByText(text).filter({ visible: true }).first().waitFor({ state: "detached" }),
    /** Presses the button, link or tab of exactly this name. @param {string | RegExp} name */
    async click(name) {
      const within = await front();
      const [button, link, tab] = /** @type {const} */ (["button", "link", "tab"]).map((role) =>
        within.getByRole(role, { name, exact: true }),
      );
      await button.or(link).or(tab).last().click();
    },
    /** @param {string} label @param {string} text */
    fill: (label, text) => page.getByLabel(label, { exact: true }).fill(text),
    /** Saves a picture, if `DESKHAND_PICTURES` names a folder. @param {string} name */
    async picture(name) {
      const folder = process.env.DESKHAND_PICTURES;
      if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
    },
  };
}

/** @param {Record<string, (window: ReturnType<typeof user>, ...values: string[]) => Promise<unknown>>} all */
export async function scenarios(all) {
  const [address, name, ...values] = process.argv.slice(2);
  const executablePath = execSync("command -v chromium").toString().trim();
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.on("dialog", (dialog) =>
    dialog.type() === "beforeunload"
      ? dialog.accept()
      : faults.push(`a script has shown ${dialog.message()}`),
  );
  try {
    await page.goto(address);
    await all[name](user(page), ...values);
    assert.deepEqual(faults, []);
  } catch (error) {
    if (!page.isClosed()) {
      console.error(...faults, `The page shows:\n${await page.locator("body").ariaSnapshot()}`);
      await user(page).picture("failure");
    }
    throw error;
  } finally {
    await browser.close();
  }
}
