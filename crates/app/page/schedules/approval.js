// Shows all that a schedule will be allowed to do, and takes the user's approval and secrets.

import {
  api,
  Button,
  Dialog,
  h,
  Notice,
  TextField,
  toast,
  useAction,
  useLoad,
  useState,
  Waiting,
} from "../common/ui.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Proposal
 * @property {string} title
 * @property {{ heading: string, items: string[] }[]} grants
 * @property {string[]} remarks
 * @property {boolean} needs_screen
 * @property {{ name: string, variable: string, is_stored: boolean }[]} secrets
 * @property {string} fingerprint
 */

/** @param {{ form: object, onBack: () => void, onApproved: () => void }} props */
export function Approval({ form, onBack, onApproved }) {
  const { value: proposal, error } = useLoad(
    () => /** @type {Promise<Proposal>} */ (api.post("schedules", form)),
  );
  const [secrets, setSecrets] = useState(/** @type {Record<string, string>} */ ({}));
  const approve = useAction(
    async () => {
      const warning = await api.put("schedules", { form, fingerprint: proposal?.fingerprint, secrets });
      toast(warning ?? t("The schedule is set."), warning ? "warn" : "good");
      onApproved();
    },
    { quiet: true },
  );
  const failure = error ?? approve.error;
  const content = proposal && [
    h(
      "dl",
      { class: "schedules-grants" },
      proposal.grants.map(({ heading, items }) => [
        h("dt", { class: "muted" }, heading),
        h(
          "dd",
          { class: "mono" },
          items.map((item) => h("div", null, item)),
        ),
      ]),
    ),
    proposal.secrets.map(({ name, variable, is_stored }) =>
      h(TextField, {
        label: name,
        type: "password",
        required: !is_stored,
        value: secrets[variable] ?? "",
        hint: is_stored
          ? t("Leave it empty to keep the stored one.")
          : t("It is kept in the system's keychain."),
        onChange: (text) => setSecrets({ ...secrets, [variable]: text }),
      }),
    ),
    h(
      Notice,
      null,
      [
        proposal.needs_screen && t("You must be logged in then, with the screen unlocked."),
        ...proposal.remarks,
      ]
        .filter(Boolean)
        .join(" "),
    ),
  ];
  const actions = [
    h(Button, { onClick: onBack }, "again" in form ? t("Cancel") : t("Back")),
    h(Button, { kind: "primary", isSubmit: true, action: approve, disabled: !proposal }, t("Approve")),
  ];
  return h(
    Dialog,
    {
      title: proposal?.title ?? t("Add a schedule"),
      isWide: true,
      onClose: onBack,
      onSubmit: approve.run,
      actions,
    },
    failure && h(Notice, { tone: "bad", title: t("Nothing was scheduled") }, failure),
    content || (!failure && h(Waiting, null)),
  );
}
