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

/** Makes links within the page, and the browser's Back, change the route and load nothing. */
export function followLinks() {
  addEventListener("popstate", () => route.set(parts()));
  addEventListener("click", (event) => {
    const address = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
    if (!address?.startsWith("/")) return;
    event.preventDefault();
    navigate(address);
  });
}
