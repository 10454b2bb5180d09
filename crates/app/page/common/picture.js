// Pictures from the server. An `img` cannot send the token, so they are fetched.

import { useEffect, useMemo, useState } from "../vendor/hooks.mjs";
import { h } from "../vendor/preact.mjs";
import { request } from "./api.js";
import { Dialog } from "./dialogs.js";
import { usePolling } from "./hooks.js";
import { t } from "./texts.js";

/** The server answers with no content while a picture is still being written. */
const RETRIES = 8;
const RETRY_MS = 400;

/**
 * An address for the picture at `path`, once it has arrived. With `refreshMs` it is fetched again and again.
 * @param {string} path
 * @param {number} [refreshMs]
 */
function usePicture(path, refreshMs) {
  const [source, setSource] = useState("");
  const attempts = useMemo(() => ({ left: RETRIES }), [path]);
  usePolling(
    async (isWanted) => {
      const picture = await request("GET", path).then(
        (response) => response.blob(),
        () => null,
      );
      if (picture?.size && isWanted()) setSource(URL.createObjectURL(picture));
      return refreshMs ?? (picture?.size === 0 && attempts.left-- > 0 ? RETRY_MS : null);
    },
    [path],
  );
  useEffect(() => () => URL.revokeObjectURL(source), [source]);
  return source;
}

/**
 * @param {object} props
 * @param {string} props.path The picture's path below /api/.
 * @param {string} props.alt
 * @param {{ size: number[], target: number[] | null } | null} [props.mark] An area to outline: left, top, width and height within `size`.
 * @param {boolean} [props.isZoomable] Whether a click shows it large.
 * @param {number} [props.refreshMs]
 * @param {import("../vendor/preact.mjs").Children} [props.children] What shows while there is no picture.
 */
export function Picture({ path, alt, mark, isZoomable, refreshMs, children }) {
  const [source, [isLarge, setLarge]] = [usePicture(path, refreshMs), useState(false)];
  if (!source) return h("span", { class: "picture missing" }, children);
  const [left, top, width, height] = (mark?.target ?? []).map(
    (length, at) => `${(100 * length) / (mark?.size[at % 2] || 1)}%`,
  );
  const content = () => [
    h("img", { src: source, alt }),
    left && h("span", { class: "target", style: { left, top, width, height } }),
  ];
  if (!isZoomable) return h("span", { class: "picture" }, content());
  return [
    h(
      "button",
      {
        type: "button",
        class: "picture",
        title: t("Enlarge: {alt}", { alt }),
        onClick: () => setLarge(true),
      },
      content(),
    ),
    isLarge &&
      h(
        Dialog,
        { title: alt, isWide: true, onClose: () => setLarge(false) },
        h("span", { class: "picture large" }, content()),
      ),
  ];
}
