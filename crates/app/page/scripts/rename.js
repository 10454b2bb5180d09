// Gives a script another name.

import {
  api,
  Button,
  Dialog,
  h,
  Notice,
  navigate,
  TextField,
  url,
  useAction,
  useState,
} from "../common/ui.js";
import { t } from "./texts.js";

/** @param {{ name: string, onClose: () => void }} props */
function RenameDialog({ name: old, onClose }) {
  const [name, setName] = useState(old);
  /** What the new name would break. The user is warned once, and may then go on. */
  const [losses, setLosses] = useState(/** @type {string[]} */ ([]));
  const rename = useAction(
    async () => {
      const wanted = name.trim().replace(/\.md$/, "");
      if (wanted === old) return onClose();
      /** @type {string[]} */
      const told = await api.post(url`scripts/${old}/rename`, {
        name: wanted,
        is_confirmed: losses.length > 0,
      });
      if (told.length > 0) setLosses(told);
      else navigate(url`/scripts/${wanted}`, { replaces: true });
    },
    { quiet: true },
  );
  const yes = losses.length > 0 ? t("Rename it all the same") : t("Rename");
  const actions = [
    h(Button, { onClick: onClose }, t("Cancel")),
    h(Button, { kind: losses.length > 0 ? "danger" : "primary", isSubmit: true, action: rename }, yes),
  ];
  return h(
    Dialog,
    { title: t("Rename the script"), onClose, onSubmit: rename.run, actions },
    h(TextField, { label: t("The script's name"), value: name, required: true, onChange: setName }),
    losses.length > 0 && h(Notice, { tone: "warn" }, losses.join("\n")),
    rename.error && h(Notice, { tone: "bad" }, rename.error),
  );
}

/** @param {{ name: string }} props */
export function RenameButton({ name }) {
  const [isOpen, setOpen] = useState(false);
  return [
    h(Button, { isSmall: true, icon: "edit", onClick: () => setOpen(true) }, t("Rename")),
    isOpen && h(RenameDialog, { name, onClose: () => setOpen(false) }),
  ];
}
