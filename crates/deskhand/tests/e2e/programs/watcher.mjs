// Uses the watch page as a person would, in Chromium. Usage: node watcher.mjs ADDRESS MARKUP
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const [address = "", markup = ""] = process.argv.slice(2);
const executablePath = execSync("command -v chromium").toString().trim();
const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage();
page.setDefaultTimeout(90_000);
page.on("dialog", () => assert.fail("a script of the page's data has run"));
/** @param {string} text */
const see = (text) => page.getByText(text).first().waitFor();

await page.goto(address);
await page.getByRole("heading", { name: "Create approved.txt?" }).waitFor();
for (const text of ["Write the note", markup, "cost 0.0", "tools over stdio", "+<script>"]) await see(text);
await page.getByAltText("The screen now").waitFor();
await page.locator(".target").first().waitFor();
assert.equal(await page.locator("#planted").count(), 0);

await page.getByRole("button", { name: "Approve" }).focus();
await page.keyboard.press("Enter");
await page.getByRole("heading", { name: "Run this command?" }).waitFor();
await page.getByRole("button", { name: "Deny" }).click();
await see("act Wait");
await page.getByRole("button", { name: "Stop" }).click();
await see("Stopped.");
await browser.close();
