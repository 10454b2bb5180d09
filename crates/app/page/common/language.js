// The page's two languages. The source holds the English text, and each area has its own Chinese.

import { Store } from "./store.js";

export const language = new Store(/** @type {"en" | "zh"} */ ("en"));

/**
 * Makes the function that translates an area's texts, and fills in each `{name}`. It takes only a text that has an entry.
 * @template {Record<string, string>} Texts
 * @param {Texts} chinese
 * @returns {(english: keyof Texts & string, values?: Record<string, string | number>) => string}
 */
export function translator(chinese) {
  return (english, values = {}) => {
    const text = language.value === "zh" ? (chinese[english] ?? english) : english;
    return text.replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
  };
}
