import { useEffect, useRef, useState } from "preact/hooks";
import { useSession } from "./session.ts";

export const REFRESH_MS = 15_000;

export interface Loaded<Value> {
  /** The latest answer. It outlasts an error, and a change of key until the next answer. */
  value?: Value;
  error?: unknown;
  /** Whether the answer to the current key is still to come. */
  isPending: boolean;
}

export interface LoadOptions {
  /** How long after each answer to ask again, while the tab is visible. By default, never. */
  refreshMs?: number;
  /** Waits for typing to rest. */
  delayMs?: number;
  /** A change loads again, as the same question. */
  revision?: number;
}

type Load<Value> = (options: { signal: AbortSignal }) => Promise<Value>;

/** Calls `load`, and again whenever the JSON of `key` changes. An overtaken call is aborted. */
export function useLoad<Value>(load: Load<Value>, key: unknown, options: LoadOptions = {}): Loaded<Value> {
  const question = JSON.stringify(key);
  const [answer, setAnswer] = useState<{ value?: Value; error?: unknown; question?: string }>({});
  const latest = useRef({ load, ...options });
  latest.current = { load, ...options };

  useEffect(() => {
    const abort = new AbortController();
    const { signal } = abort;
    let timer = setTimeout(ask, latest.current.delayMs);

    async function ask(): Promise<void> {
      const outcome = await latest.current.load({ signal }).then(
        (value) => ({ value, error: undefined }),
        (error: unknown) => ({ error }),
      );
      if (signal.aborted) return;
      setAnswer((before) => ({ ...before, ...outcome, question }));
      if (latest.current.refreshMs) timer = setTimeout(askWhenVisible, latest.current.refreshMs);
    }

    function askWhenVisible(): void {
      if (document.hidden) document.addEventListener("visibilitychange", askWhenVisible, { once: true, signal });
      else ask();
    }

    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [question, options.revision, options.refreshMs]);

  return { value: answer.value, error: answer.error, isPending: answer.question !== question };
}

/** Like `useLoad`, for what changes: by itself, or by what is done in this tab. */
export function useLive<Value>(load: Load<Value>, key: unknown, refreshMs = REFRESH_MS): Loaded<Value> {
  return useLoad(load, key, { refreshMs, revision: useSession().revision });
}
