import { h } from "../common/ui.js";

/** Draws a shortcut such as `ctrl+shift+q` as the keyboard names its keys. @param {{ chord: string }} props */
export function Keys({ chord }) {
  const keys = chord.split("+").map((key) => h("kbd", null, key.charAt(0).toUpperCase() + key.slice(1)));
  return h(
    "span",
    { class: "record-keys" },
    keys.flatMap((key, index) => (index > 0 ? [" + ", key] : [key])),
  );
}
