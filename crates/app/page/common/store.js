import { useLayoutEffect, useState } from "../vendor/hooks.mjs";

/**
 * A value outside the components. Those that call `use` are drawn again when it changes.
 * @template T
 */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  /** @returns {T} */
  use() {
    const [, setShown] = useState(() => this.value);
    useLayoutEffect(() => {
      const update = () => setShown(() => this.value);
      this.#listeners.add(update);
      update();
      return () => this.#listeners.delete(update);
    }, [this]);
    return this.value;
  }
}
