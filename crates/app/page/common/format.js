import { language } from "./language.js";
import { t } from "./texts.js";

/**
 * A moment in the user's language and time zone. The year shows only if it is not this one.
 * @param {string | number | Date} moment
 */
export function formatTime(moment) {
  const date = new Date(moment);
  return date.toLocaleString(language.value, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

/** @param {number} length In seconds. */
export function formatDuration(length) {
  if (length < 10) return t("{seconds} s", { seconds: Number(length.toFixed(1)) });
  const whole = Math.round(length);
  const [hours, minutes, seconds] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  if (hours > 0) return t("{hours} h {minutes} min", { hours, minutes });
  return minutes > 0 ? t("{minutes} min {seconds} s", { minutes, seconds }) : t("{seconds} s", { seconds });
}
