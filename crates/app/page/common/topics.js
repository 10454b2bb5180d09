// Receives the state that the server pushes, as lines of JSON that each set one topic.

import { pause, request } from "./api.js";
import { Store } from "./store.js";

const RETRY_MS = 1000;

/** @type {Map<string, Store<unknown>>} */
const topics = new Map();
export const isConnected = new Store(true);

/** @param {string} name */
function topic(name) {
  const store = topics.get(name) ?? new Store(/** @type {unknown} */ (undefined));
  topics.set(name, store);
  return store;
}

/** The latest value that the server has published under `name`, if any. @param {string} name */
export function useTopic(name) {
  return topic(name).use();
}

/** @typedef {{ id: number, title: string, link: string, uses_desktop: boolean }} RunningJob */

export function useJobs() {
  return /** @type {RunningJob[] | undefined} */ (useTopic("jobs")) ?? [];
}

async function receive() {
  const response = await request("GET", "topics");
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  isConnected.set(true);
  let rest = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const update of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      topic(update.topic).set(update.value);
    }
  }
}

/** Keeps the topics current, and connects again when the connection ends. */
export async function listen() {
  let isLeaving = false;
  // A reload ends the connection too, and must not show as the end of Deskhand.
  addEventListener("beforeunload", () => {
    isLeaving = true;
  });
  for (;;) {
    await receive().catch(() => {});
    isConnected.set(isLeaving);
    isLeaving = false;
    await pause(RETRY_MS);
  }
}
