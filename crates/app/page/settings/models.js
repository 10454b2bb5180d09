// The models.

import {
  api,
  Badge,
  Button,
  Checkbox,
  h,
  Icon,
  Notice,
  navigate,
  SelectField,
  TextField,
  toast,
  url,
  useAction,
  useLoad,
  useState,
} from "../common/ui.js";
import { FormDialog, RemoveButton, Row, Section } from "./parts.js";
import { t } from "./texts.js";

/** @typedef {{ section: string, model: string | null, is_used: boolean }} Model */
/** @typedef {{ section: string, title: string, base_url: string }} Provider */
/** @typedef {{ sections: Model[], providers: Provider[] }} Listing */

/** @param {Provider} provider */
const blankChoice = ({ section, base_url }) => ({
  section,
  base_url,
  api_key: "",
  model: "",
  has_vision: false,
});

/** What the service has answered when asked for its models.
 * @param {{ offered: string[] | Error, isOllama: boolean, value: string, onChange: (model: string) => void }} props */
function Offered({ offered, isOllama, value, onChange }) {
  if (offered instanceof Error) return h(Notice, { tone: "bad" }, offered.message);
  const options = offered.map((value) => ({ value, title: value }));
  if (options.length > 0)
    return h(SelectField, { label: t("Models"), isBare: true, value, options, onChange });
  const advice = isOllama
    ? t("Ollama has no model yet. Download one in Ollama, such as qwen3:8b.")
    : t("It lists no models. Type a model's name.");
  return h(Notice, { tone: "warn" }, advice);
}

/** @param {{ listing: Listing, onClose: () => void }} props */
function AddDialog({ listing: { providers, sections }, onClose }) {
  const [choice, setChoice] = useState(blankChoice(providers[0]));
  const [offered, setOffered] = useState(/** @type {string[] | Error | undefined} */ (undefined));
  /** @param {Partial<typeof choice>} changes */
  const change = (changes) => setChoice((choice) => ({ ...choice, ...changes }));
  const trimmed = {
    ...choice,
    base_url: choice.base_url.trim(),
    api_key: choice.api_key.trim(),
    model: choice.model.trim(),
  };
  const list = useAction(async () => {
    /** @type {string[] | Error} */
    const models = await api.post("settings/models/offered", trimmed).catch((error) => error);
    setOffered(models);
    if (Array.isArray(models) && models.length > 0 && !models.includes(choice.model))
      change({ model: models[0] });
  });
  async function submit() {
    await api.post("settings/models", trimmed);
    toast(t("{model} works, and is now in use.", { model: trimmed.model }));
    onClose();
  }
  /** @param {string} section */
  function pickProvider(section) {
    // A key is for one service, so it does not stay for another.
    setChoice(blankChoice(providers.find((provider) => provider.section === section) ?? providers[0]));
    setOffered(undefined);
  }
  const isOllama = choice.section === "local";
  const replaces = choice.section !== "custom" && sections.some(({ section }) => section === choice.section);
  const waiting = t("Trying the model. One on this computer may take a minute to load.");
  /** @param {string} model */
  const pickModel = (model) => change({ model });
  return h(
    FormDialog,
    { title: t("Add a model"), submitTitle: t("Test and save"), submit, waiting, onClose },
    h(SelectField, {
      label: t("Provider"),
      value: choice.section,
      options: providers.map(({ section, title }) => ({ value: section, title })),
      onChange: pickProvider,
      hint: replaces ? t("This replaces the model that you have from this provider.") : undefined,
    }),
    h(TextField, {
      label: t("Address"),
      value: choice.base_url,
      onChange: (base_url) => change({ base_url }),
      placeholder: "http://localhost:8080/v1",
      required: true,
    }),
    !isOllama &&
      h(TextField, {
        label: t("API key"),
        type: "password",
        value: choice.api_key,
        onChange: (api_key) => change({ api_key }),
        hint: t(
          "It is stored on this computer, and never shown again. Leave it empty if the service needs none.",
        ),
      }),
    h(
      "div",
      { class: "fields" },
      h(TextField, {
        label: t("Model"),
        value: choice.model,
        onChange: pickModel,
        placeholder: t("Type its name, or list the models and pick one."),
        required: true,
      }),
      h(Button, { action: list }, t("List the models")),
    ),
    offered && h(Offered, { offered, isOllama, value: choice.model, onChange: pickModel }),
    h(Checkbox, {
      label: t("This model can see pictures"),
      checked: choice.has_vision,
      onChange: (has_vision) => change({ has_vision }),
    }),
  );
}

/** @param {{ model: Model, provider: Provider | undefined, onChanged: () => void }} props */
function ModelRow({ model: { section, model, is_used }, provider, onChanged }) {
  const [path, [works, setWorks]] = [url`settings/models/sections/${section}`, useState(false)];
  const test = useAction(
    async () => {
      setWorks(false);
      await api.post(`${path}/test`);
      setWorks(true);
    },
    { quiet: true },
  );
  const use = useAction(() => api.post(`${path}/use`).then(onChanged));
  const badge = [
    is_used && h(Badge, { tone: "info" }, t("In use")),
    works && h(Badge, { tone: "good" }, h(Icon, { name: "check" }), t("It works")),
  ];
  const result = test.error && h(Notice, { tone: "bad" }, test.error);
  return h(
    Row,
    {
      icon: "model",
      title: model ?? t("The service's default model"),
      badge,
      detail: provider?.title ?? section,
      result,
    },
    !is_used && h(Button, { isSmall: true, action: use }, t("Use this one")),
    h(Button, { isSmall: true, action: test }, t("Test")),
    h(RemoveButton, { name: model ?? section, path, onRemoved: onChanged }),
  );
}

/** @param {{ isAdding: boolean }} props */
export function Models({ isAdding }) {
  const load = useLoad(() => /** @type {Promise<Listing>} */ (api.get("settings/models")), [isAdding]);
  const rows = (load.value?.sections ?? []).map((model) => {
    const provider = load.value?.providers.find(({ section }) => section === model.section);
    return h(ModelRow, { key: `${model.section} ${model.model}`, model, provider, onChanged: load.reload });
  });
  const text = t("A model lets you ask for tasks in words. Recording and running scripts work without one.");
  return h(
    Section,
    {
      load,
      rows,
      empty: { icon: "model", title: t("No model yet"), text },
      addTitle: t("Add a model"),
      onAdd: () => navigate("/settings/models/add", { replaces: true }),
    },
    isAdding &&
      load.value &&
      h(AddDialog, { listing: load.value, onClose: () => navigate("/settings/models", { replaces: true }) }),
  );
}
