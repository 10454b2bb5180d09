// Turns a trace's entries into the items that the timeline draws. docs/events.md describes the entries.

import { localName, localTarget, t } from "./texts.js";

/** @typedef {"done" | "failed" | "misconfigured" | "limit" | "stopped"} Outcome */
/** @typedef {{ file: string, size: number[], target: number[] | null }} Shot */
/** @typedef {{ ok: boolean, text: string, elapsed_ms: number }} Result */
/** @typedef {{ type: "call", name: string, kind: string, text: string, result?: Result }} Call */

/**
 * @typedef {Call
 *   | { type: "user" | "said" | "note" | "plan" | "failure" | "row", text: string }
 *   | { type: "question", text: string, isApproved?: boolean }
 *   | { type: "acted", text: string, ok: boolean, window: string, before: Shot | null, after: Shot | null }
 *   | { type: "diff", text: string, path: string }
 *   | { type: "end", text: string, outcome: Outcome }} Item
 */

/** @param {{ do: string, on?: string, value?: string }} step */
function describe(step) {
  return [localName(step.do), step.on && localTarget(step.on), step.on && step.value && "=", step.value]
    .filter(Boolean)
    .join(" ");
}

/** A run so far. */
export class Story {
  /** @type {(Item & { at: string })[]} */
  items = [];
  title = "";
  model = "";
  tokens = 0;
  steps = 0;
  /** @type {number | undefined} */
  cost;
  /** @type {Outcome | undefined} How the last task or script ended, unless one is under way. */
  outcome;
  /** @type {Map<string, Call>} The calls and script steps that have not ended. */
  #open = new Map();

  /** @param {any} entry */
  add(entry) {
    const item = this.#read(entry);
    if (item) this.items.push(Object.assign(item, { at: entry.at }));
  }

  /** @param {string} key @param {Call} call */
  #begin(key, call) {
    this.#open.set(key, call);
    return call;
  }

  /** @param {string} key @param {Result} result @returns {Item | false} */
  #finish(key, result) {
    const call = this.#open.get(key);
    this.#open.delete(key);
    if (call) call.result = result;
    return !result.ok && { type: "failure", text: result.text };
  }

  /** @param {Call} call */
  isUnderWay(call) {
    return [...this.#open.values()].includes(call);
  }

  /** @param {any} entry @returns {Item | false} */
  #read(entry) {
    const { text } = entry;
    switch (entry.type) {
      case "task_started":
        if (entry.call) return false;
        this.title ||= entry.task;
        [this.model, this.outcome] = [entry.model, undefined];
        return { type: "user", text: entry.task };
      case "steered":
        return { type: "user", text };
      case "turn_finished":
        this.tokens += entry.usage.input + entry.usage.output;
        if (entry.usage.cost !== undefined) this.cost = (this.cost ?? 0) + entry.usage.cost;
        return entry.calls > 0 && text.trim() !== "" && { type: "said", text };
      case "plan":
        return { type: "plan", text: entry.plan };
      case "call_started":
        return this.#begin(`${entry.call} ${entry.id}`, {
          type: "call",
          name: localName(entry.tool),
          kind: entry.kind,
          text: entry.summary,
        });
      case "call_finished":
        return this.#finish(`${entry.call} ${entry.id}`, entry);
      case "script_row":
        return { type: "row", text: t("Row {row}", entry) };
      case "script_step":
        this.outcome = undefined;
        return this.#begin(entry.label, {
          type: "call",
          name: entry.label,
          kind: "script",
          text: entry.words,
        });
      case "script_step_finished":
        return this.#finish(entry.label, entry);
      case "acted":
        this.steps += 1;
        return { ...entry, text: describe(entry.step) };
      case "file_changed":
        return { type: "diff", path: entry.path, text: entry.diff };
      case "question":
        return { type: "question", text: entry.title };
      case "answered": {
        const question = this.items.findLast((item) => item.type === "question");
        if (question) question.isApproved = entry.answer !== "no";
        return false;
      }
      case "notice":
      case "retry":
        return { type: "note", text: text ?? entry.reason };
      case "script_finished":
      case "task_finished":
        if (entry.call && this.model) return false;
        this.outcome = entry.outcome;
        this.#open.clear();
        return {
          type: "end",
          outcome: entry.outcome,
          text: [text, entry.reason !== text && entry.reason].filter(Boolean).join("\n\n"),
        };
      default:
        return false;
    }
  }
}
