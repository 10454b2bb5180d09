// All that an area builds its page from.

export { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.mjs";
export { h } from "../vendor/preact.mjs";
export { api, url } from "./api.js";
export { Button, Checkbox, SelectField, Tabs, TextField } from "./controls.js";
export { confirm, Dialog } from "./dialogs.js";
export { useDraft } from "./drafts.js";
export { formatDuration, formatTime } from "./format.js";
export { useAction, useLoad, usePolling } from "./hooks.js";
export { Icon } from "./icons.js";
export { language, translator } from "./language.js";
export { Card, Loaded, Page } from "./layout.js";
export { Picture } from "./picture.js";
export { linkTo, navigate } from "./router.js";
export { Badge, Empty, Notice, Progress, Spinner, Waiting } from "./status.js";
export { toast } from "./toasts.js";
export { useJobs, useTopic } from "./topics.js";

/** @typedef {import("../vendor/preact.mjs").Children} Children */
/** @typedef {import("./icons.js").IconName} IconName */
/** @typedef {import("./status.js").Tone} Tone */
