// The language and the theme. Each follows the system until the user chooses.

import { draft, setDraft } from "../common/drafts.js";
import { Store } from "../common/store.js";
import { Button, h, language } from "../common/ui.js";
import { t } from "./texts.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = new Store(false);

function applyTheme() {
  const theme = draft("theme").value ?? (prefersDark.matches ? "dark" : "light");
  isDark.set(theme === "dark");
  document.documentElement.dataset.theme = String(theme);
}

/** @param {string} locale */
function applyLanguage(locale) {
  language.set(locale.startsWith("zh") ? "zh" : "en");
  document.documentElement.lang = language.value === "zh" ? "zh-CN" : "en";
}

/** @param {string} locale */
export function applyLooks(locale) {
  applyLanguage(locale);
  applyTheme();
  prefersDark.addEventListener("change", applyTheme);
}

/** The buttons that switch the language and the theme. */
export function Looks() {
  const [other, name] = language.use() === "zh" ? ["en", "English"] : ["zh", "中文"];
  const wantsLight = isDark.use();
  async function switchLanguage() {
    // The server's own messages change language too, so it must know before the page loads them again.
    await setDraft("language", other);
    applyLanguage(other);
  }
  function switchTheme() {
    setDraft("theme", wantsLight === prefersDark.matches ? (wantsLight ? "light" : "dark") : null);
    applyTheme();
  }
  return [
    h(Button, { kind: "quiet", isSmall: true, icon: "globe", onClick: switchLanguage }, name),
    h("span", { class: "grow" }),
    h(Button, {
      kind: "quiet",
      isSmall: true,
      icon: wantsLight ? "sun" : "moon",
      label: wantsLight ? t("Use the light theme") : t("Use the dark theme"),
      onClick: switchTheme,
    }),
  ];
}
