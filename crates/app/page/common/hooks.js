// Hooks for loading from the server, and for acting on it.

import { useEffect, useRef, useState } from "../vendor/hooks.mjs";
import { pause } from "./api.js";
import { toast } from "./toasts.js";

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @template T
 * @typedef {{ value: T | undefined, error: string | undefined, reload: () => void }} Load
 */

/**
 * Calls `load` at first, and again when `inputs` change. The last value stays until the next has arrived.
 * @template T
 * @param {() => Promise<T>} load
 * @param {readonly unknown[]} [inputs]
 * @returns {Load<T>}
 */
export function useLoad(load, inputs = []) {
  const [{ value, error }, setResult] = useState(/** @type {{ value?: T, error?: string }} */ ({}));
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setResult({ value }),
      (error) => isWanted && setResult({ error: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [...inputs, round]);
  return { value, error, reload: () => setRound((round) => round + 1) };
}

/**
 * Calls `poll` again and again while the component shows. It returns the pause before the next call, or `null` to end.
 * @param {(isWanted: () => boolean) => Promise<number | null>} poll
 * @param {readonly unknown[]} inputs
 */
export function usePolling(poll, inputs) {
  const RETRY_MS = 1500;
  useEffect(() => {
    let isWanted = true;
    (async () => {
      while (isWanted) {
        const wait = await poll(() => isWanted).catch(() => RETRY_MS);
        if (wait === null) return;
        await pause(wait);
      }
    })();
    return () => {
      isWanted = false;
    };
  }, inputs);
}

/**
 * Wraps something that the user starts, so that it runs once at a time and its failure is shown.
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => unknown} act
 * @param {{ quiet?: boolean }} [options] With `quiet`, the caller shows `error` itself.
 * @returns {{ run: (...values: Arguments) => Promise<void>, isBusy: boolean, error: string | undefined }}
 */
export function useAction(act, { quiet = false } = {}) {
  const [{ isBusy, error }, setState] = useState(
    /** @type {{ isBusy: boolean, error?: string }} */ ({ isBusy: false }),
  );
  const isRunning = useRef(false);
  /** @param {Arguments} values */
  async function run(...values) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await act(...values);
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: messageOf(error) });
      if (!quiet) toast(messageOf(error), "bad");
    }
    isRunning.current = false;
  }
  return { run, isBusy, error };
}
