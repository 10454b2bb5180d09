// A script's file as the editor holds it. Each edit names the version that the user saw, and is stored at once.

import { api, url, useEffect, useJobs, useLoad, useMemo, useState } from "../common/ui.js";

/** @typedef {{ kind: "text" | "number" | "date", format: string | null }} Type */
/** @typedef {{ from: "column", name: string, sample: string | null, negate: boolean } & Type} Column */
/** @typedef {Column | { from: "fixed" | "template", text: string } | { from: "secret" }} Value */

/**
 * @typedef {object} Action
 * @property {number} hint
 * @property {string | null} verb
 * @property {string} sentence
 * @property {boolean} has_target
 * @property {Value | null} value
 * @property {(Type & { example: string })[]} types
 */

/**
 * @typedef {object} Step
 * @property {number} line
 * @property {"Before" | "Steps" | "On failure" | "After" | "If interrupted"} section
 * @property {number} depth
 * @property {number} number Its place in its list, or 0 for a code block.
 * @property {number} of
 * @property {string} title
 * @property {string} remark
 * @property {string | null} picture
 * @property {boolean} commits
 * @property {boolean} may_commit
 * @property {Action[]} actions
 */

/**
 * @typedef {object} Outline
 * @property {string} version
 * @property {string} name
 * @property {string} path
 * @property {string} text
 * @property {string} description
 * @property {string} notes
 * @property {string[]} columns
 * @property {Step[]} steps
 * @property {{ line: number, message: string }[]} faults
 */

/**
 * @typedef {object} File
 * @property {Outline} outline
 * @property {(edit: object, version?: string) => Promise<Outline>} edit
 * @property {(next: Outline) => Outline} accept Takes the result of an edit that was made in another way.
 * @property {() => void} reload
 * @property {(() => Promise<unknown>) | undefined} undo
 */

/** @param {string} name */
export function useFile(name) {
  const load = useLoad(
    () => /** @type {Promise<Outline | null>} */ (api.get(url`scripts/${name}`)),
    [useJobs().length],
  );
  const [edited, setEdited] = useState(/** @type {{ since: unknown, outline: Outline } | null} */ (null));
  const outline = edited && edited.since === load.value ? edited.outline : load.value;
  /** The text that each version was made from. A change from outside has none, so it is never undone. */
  const earlier = useMemo(() => /** @type {{ version: string, text: string }[]} */ ([]), []);
  // The user may have been in another editor.
  useEffect(() => {
    addEventListener("focus", load.reload);
    return () => removeEventListener("focus", load.reload);
  }, []);
  if (!outline) return { load, file: undefined };

  /** @param {object} edit @param {string} version @returns {Promise<Outline>} */
  const send = (edit, version) =>
    api.post(url`scripts/${name}/edit`, { ...edit, version }).catch((error) => {
      load.reload();
      throw error;
    });
  /** @param {Outline} outline */
  const show = (outline) => {
    setEdited({ since: load.value, outline });
    // A reading that began before the edit is then dropped.
    load.reload();
    return outline;
  };
  /** @param {Outline} next */
  const accept = (next) => {
    if (next.version !== outline.version) earlier.push({ version: next.version, text: outline.text });
    return show(next);
  };
  const last = earlier.at(-1);
  /** @type {File} */
  const file = {
    outline,
    reload: load.reload,
    accept,
    edit: (edit, version = outline.version) => send(edit, version).then(accept),
    undo:
      last?.version === outline.version
        ? async () => {
            const next = await send({ edit: "text", text: last.text }, last.version);
            earlier.pop();
            show(next);
          }
        : undefined,
  };
  return { load, file };
}
