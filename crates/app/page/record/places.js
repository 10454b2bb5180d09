// The choice of the window or the web page to work in.

import {
  api,
  Button,
  Dialog,
  h,
  Icon,
  Loaded,
  Notice,
  SelectField,
  TextField,
  toast,
  useAction,
  useDraft,
  useLoad,
  usePolling,
  useState,
} from "../common/ui.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Choices
 * @property {string} name A name that no script has.
 * @property {string} stop_key
 * @property {boolean} can_watch
 * @property {boolean} is_private
 * @property {boolean} has_desktop
 * @property {{ id: string, title: string, app: string }[]} windows
 */

/** The choice of a page in place of a window. */
const WEB = "web";
/** How often the list of windows is renewed. */
const REFRESH_MS = 2000;

/** @param {{ onClose: () => unknown }} props */
export function OpenApp({ onClose }) {
  const load = useLoad(() => /** @type {Promise<string[]>} */ (api.get("record/apps")));
  const names = [...new Set(load.value)].sort((one, other) => one.localeCompare(other));
  const [chosen, setChosen] = useState("");
  const name = chosen || names[0];
  const open = useAction(async () => {
    await api.post("record/apps", { name });
    toast(t("{name} is opening. Get it ready, then come back here.", { name }), "info");
    onClose();
  });
  const actions = h(Button, { kind: "primary", isSubmit: true, action: open, disabled: !name }, t("Open"));
  const options = names.map((value) => ({ value, title: value }));
  return h(
    Dialog,
    { title: t("Open an app"), onClose, onSubmit: open.run, actions },
    h(Loaded, { load }, h(SelectField, { label: t("App"), value: name, options, onChange: setChosen })),
  );
}

/** Says why this desktop's apps cannot be recorded, or what is special about it. @param {{ choices: Choices }} props */
export function DesktopNote({ choices }) {
  const [isOpen, setOpen] = useState(false);
  const open = useAction(() => api.post("record/private-desktop").then(() => setOpen(true)));
  if (choices.is_private) {
    return h(
      Notice,
      { title: t("This is the private desktop") },
      t("Open your app here. Save your work in it before you close this window, since its apps close too."),
    );
  }
  if (!choices.can_watch) {
    const actions = h(
      Button,
      { kind: "primary", icon: "screen", action: open },
      t("Open the private desktop"),
    );
    const text = isOpen
      ? t("The private desktop has opened in a window of its own. Go on there, under Record.")
      : t(
          "Wayland lets no program watch your mouse and keys. Deskhand can show a private desktop in a window, where you open your app, record it and run it.",
        );
    return h(
      Notice,
      { tone: isOpen ? "good" : "info", title: t("To record an app, use the private desktop"), actions },
      text,
    );
  }
  return (
    !choices.has_desktop &&
    h(
      Notice,
      { tone: "warn" },
      t("Deskhand cannot reach a desktop. Start it on the desktop where your app runs."),
    )
  );
}

/** @param {{ value: string, place: string, onChange: (place: string) => unknown, icon: import("../common/ui.js").IconName, title: string, note: string }} props */
function Place({ value, place, onChange, icon, title, note }) {
  return h(
    "label",
    { class: "row" },
    h("input", { type: "radio", name: "place", checked: value === place, onChange: () => onChange(value) }),
    h(Icon, { name: icon }),
    h("span", { class: "grow clip" }, title),
    h("span", { class: "muted small clip" }, note),
  );
}

/** Loads the choices, and keeps their list of windows current. */
export function useChoices() {
  const load = useLoad(() => /** @type {Promise<Choices>} */ (api.get("record")));
  const [latest, setLatest] = useState(/** @type {Choices | undefined} */ (undefined));
  usePolling(async () => {
    setLatest(await api.get("record"));
    return REFRESH_MS;
  }, []);
  return { load, choices: latest ?? load.value };
}

/** The chosen place, which is kept as a draft of `area`. @param {string} area @param {Choices} choices */
export function usePlace(area, { windows, can_watch }) {
  const [page, setPage] = useDraft(`${area}.page`, "");
  const [chosen, setChosen] = useDraft(`${area}.place`, "");
  const places = [...windows.map(({ id }) => id), WEB];
  const fallback = can_watch ? (windows[0]?.id ?? "") : WEB;
  const place = places.includes(chosen) ? chosen : fallback;
  const request = place === WEB ? { page: page.trim() } : { window: place };
  return { place, setChosen, page, setPage, request };
}

/** @param {{ legend: string, choices: Choices, where: ReturnType<typeof usePlace>, onOpenApp: () => unknown }} props */
export function Places({ legend, choices: { windows, can_watch, has_desktop }, where, onOpenApp }) {
  const { place, setChosen, page, setPage } = where;
  const shared = { place, onChange: setChosen };
  return [
    h(
      "fieldset",
      { class: "record-places" },
      h("legend", null, legend),
      h(
        "div",
        null,
        windows.map(({ id, title, app }) =>
          h(Place, { ...shared, key: id, value: id, icon: "screen", title, note: app }),
        ),
      ),
      h(Place, {
        ...shared,
        value: WEB,
        icon: "globe",
        title: t("On a web page"),
        note: t("in Deskhand's own browser"),
      }),
    ),
    place === WEB &&
      h(TextField, {
        label: t("The page's address"),
        value: page,
        onChange: setPage,
        placeholder: "https://",
        required: true,
      }),
    can_watch &&
      has_desktop &&
      place !== WEB &&
      h(
        "p",
        { class: "row muted" },
        h("span", { class: "grow" }, t("Your app is not in the list? Open it, and it appears here.")),
        h(Button, { isSmall: true, icon: "plus", onClick: onOpenApp }, t("Open an app")),
      ),
  ];
}
