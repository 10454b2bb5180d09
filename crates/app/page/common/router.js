// The page's address, whose first part names an area.

import { Store } from "./store.js";

function parts() {
  try {
    return location.pathname.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

/** The decoded parts of the address. */
export const route = new Store(parts());

/** @param {string} address @param {{ replaces?: boolean }} [options] */
export function navigate(address, { replaces = false } = {}) {
  history[replaces ? "replaceState" : "pushState"](null, "", address);
  route.set(parts());
}

/** Makes the browser's Back change the route and load nothing. */
export function followHistory() {
  addEventListener("popstate", () => route.set(parts()));
}

/**
 * The attributes of a link within the page. It has no `href`, which the browser would show over the window's corner.
 * @param {string} address
 */
export function linkTo(address) {
  return {
    role: /** @type {const} */ ("link"),
    tabIndex: 0,
    onClick: () => navigate(address),
    onKeyDown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && navigate(address),
  };
}
