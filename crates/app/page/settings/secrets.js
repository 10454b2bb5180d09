// The passwords that a step can have typed. The server never sends one back.

import { api, Button, h, TextField, url, useLoad, useState } from "../common/ui.js";
import { FormDialog, RemoveButton, Row, Section } from "./parts.js";
import { t } from "./texts.js";

/** @typedef {{ name: string, apps: string[], sites: string[] }} Scope */

/** @param {string} text */
const listIn = (text) =>
  text
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter(Boolean);

/** @param {{ scope: Scope, all: Scope[], onClose: () => void }} props A scope with no name is new. */
function SecretDialog({ scope, all, onClose }) {
  const isNew = scope.name === "";
  const [name, setName] = useState(scope.name);
  const [password, setPassword] = useState("");
  const [apps, setApps] = useState(scope.apps.join(", "));
  const [sites, setSites] = useState(scope.sites.join(", "));
  async function submit() {
    if (isNew && all.some((other) => other.name === name.trim())) {
      throw new Error(t("There is a secret called {name} already.", { name }));
    }
    await api.post("settings/secrets", {
      name: name.trim(),
      password,
      apps: listIn(apps),
      sites: listIn(sites),
    });
    onClose();
  }
  return h(
    FormDialog,
    {
      title: isNew ? t("Add a secret") : t("Change {name}", { name }),
      submitTitle: t("Save"),
      submit,
      onClose,
    },
    isNew &&
      h(TextField, {
        label: t("Name"),
        value: name,
        onChange: setName,
        required: true,
        hint: t("Use this name in a task, as in “log in with the secret erp”."),
      }),
    h(TextField, {
      label: t("Password"),
      type: "password",
      value: password,
      onChange: setPassword,
      required: isNew,
      hint: isNew
        ? t("It is stored in your settings file, unencrypted, and never shown again.")
        : t("Leave it empty to keep the stored one."),
    }),
    h(TextField, { label: t("Apps that may get it"), value: apps, onChange: setApps, placeholder: "erp*" }),
    h(TextField, {
      label: t("Sites that may get it"),
      value: sites,
      onChange: setSites,
      placeholder: "erp.example.com",
      hint: t("Separate several with commas. A * stands for any text."),
    }),
  );
}

export function Secrets() {
  const [edited, setEdited] = useState(/** @type {Scope | null} */ (null));
  const load = useLoad(() => /** @type {Promise<Scope[]>} */ (api.get("settings/secrets")), [edited]);
  const rows = (load.value ?? []).map((scope) => {
    const { name, apps, sites } = scope;
    return h(
      Row,
      {
        key: name,
        icon: "key",
        title: name,
        detail: t("For {places}", { places: [...apps, ...sites].join(", ") }),
      },
      h(Button, {
        kind: "quiet",
        isSmall: true,
        icon: "edit",
        label: t("Change {name}", { name }),
        onClick: () => setEdited(scope),
      }),
      h(RemoveButton, { name, path: url`settings/secrets/${name}`, onRemoved: load.reload }),
    );
  });
  const text = t(
    "Deskhand types a secret only into the apps and sites that you name. The model never sees it.",
  );
  return h(
    Section,
    {
      load,
      rows,
      empty: { icon: "key", title: t("No secret yet"), text },
      addTitle: t("Add a secret"),
      onAdd: () => setEdited({ name: "", apps: [], sites: [] }),
    },
    edited && h(SecretDialog, { scope: edited, all: load.value ?? [], onClose: () => setEdited(null) }),
  );
}
