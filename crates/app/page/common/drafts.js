// State that the server keeps, so that it outlasts the page and the program.

import { request } from "./api.js";
import { Store } from "./store.js";
import { toast } from "./toasts.js";

/** A browser sends a request after its page has closed only if that is smaller than 64 KiB. */
const KEEPALIVE_CHARS = 20_000;

/** @type {Map<string, Store<unknown>>} */
const drafts = new Map();
/** @type {Record<string, unknown>} */
let unsent = {};
let isSending = false;

/** @param {string} name */
export function draft(name) {
  const store = drafts.get(name) ?? new Store(/** @type {unknown} */ (undefined));
  drafts.set(name, store);
  return store;
}

/** @param {Record<string, unknown>} stored */
export function loadDrafts(stored) {
  for (const [name, value] of Object.entries(stored)) draft(name).set(value);
  addEventListener("pagehide", send);
}

async function send() {
  const changes = unsent;
  unsent = {};
  if (Object.keys(changes).length === 0) return;
  const keepalive = JSON.stringify(changes).length < KEEPALIVE_CHARS;
  await request("POST", "drafts", changes, { keepalive }).catch((error) => toast(error.message, "bad"));
}

/** Sets a draft, or removes it for `null`. @param {string} name @param {unknown} value */
export async function setDraft(name, value) {
  draft(name).set(value);
  unsent[name] = value ?? null;
  // One request at a time keeps the changes in order.
  if (isSending) return;
  isSending = true;
  while (Object.keys(unsent).length > 0) await send();
  isSending = false;
}

/**
 * Like `useState`, for a value that the server keeps under `name`. It is stored in the clear, so never pass a secret.
 * @template T
 * @param {string} name
 * @param {T} initial
 * @returns {[T, (value: T) => void]}
 */
export function useDraft(name, initial) {
  const value = /** @type {T} */ (draft(name).use() ?? initial);
  return [value, (next) => setDraft(name, next === initial ? null : next)];
}
