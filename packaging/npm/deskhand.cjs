#!/usr/bin/env node
// Starts the program from the package of this system, and ends as it does.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";
const holder = `@deskhand/${process.platform}-${process.arch}`;

/**
 * @param {string} why
 * @returns {never}
 */
function fail(why) {
  console.error(`deskhand: ${why}`);
  process.exit(2);
}

/** @returns {string} */
function program() {
  try {
    return require.resolve(`${holder}/deskhand${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(`${holder} is not installed. Install Deskhand again, without --omit=optional.`);
  }
}

const child = spawn(program(), process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl+C to both processes, and a second one would stop more than the task.
process.on("SIGINT", () => process.stdin.isTTY || isWindows || child.kill("SIGINT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
child.on("error", (error) => fail(error.message));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
