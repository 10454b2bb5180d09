// Calls the server. Every path is below /api/, and every request carries the token.

import { t } from "./texts.js";

/** Moves the token out of the address, where a look at the screen would show it. It then lasts as long as the tab. */
function takeToken() {
  if (location.hash.length > 1) {
    sessionStorage.setItem("token", location.hash.slice(1));
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token") ?? "";
}

const token = takeToken();
addEventListener("hashchange", () => location.reload());

/**
 * Sends a request. If it fails, this throws an error whose message is for the user.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body] A `Blob`, or a value to send as JSON.
 * @param {RequestInit} [options]
 */
export async function request(method, path, body, options) {
  const isFile = body instanceof Blob;
  const response = await fetch(`/api/${path}`, {
    ...options,
    method,
    headers: {
      Authorization: `Bearer ${token}`,
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error(t("Deskhand does not answer. Start it again."));
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === 413) throw new Error(t("That is too large for Deskhand to take."));
  if (response.headers.get("Content-Type") === "application/json")
    throw new Error((await response.json()).text);
  throw new Error(
    t("Deskhand refused this request ({status}). {text}", { status, text: await response.text() }),
  );
}

/** @type {(method: string, path: string, body?: unknown) => Promise<any>} */
async function json(method, path, body) {
  return JSON.parse((await (await request(method, path, body)).text()) || "null");
}

export const api = {
  /** @param {string} path */
  get: (path) => json("GET", path),
  /** @param {string} path @param {unknown} [body] */
  post: (path, body = {}) => json("POST", path, body),
  /** @param {string} path @param {unknown} body */
  put: (path, body) => json("PUT", path, body),
  /** @param {string} path */
  delete: (path) => json("DELETE", path),
  /** Has the browser save what `path` gives. @param {string} path @param {string} fileName */
  async download(path, fileName) {
    const href = URL.createObjectURL(await (await request("GET", path)).blob());
    Object.assign(document.createElement("a"), { href, download: fileName }).click();
    URL.revokeObjectURL(href);
  },
};

/**
 * Builds a path, and encodes each value as one part of it.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values
 */
export function url(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
