import { isTransient } from "./errors.ts";

/** Waits, or rejects with the signal's reason as soon as that aborts. It leaves no timer behind. */
export function delay(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });

    function abort(): void {
      clearTimeout(timer);
      reject(signal?.reason);
    }
  });
}

/** How long to wait after a number of failures in a row: doubling from about 250 ms to about 10 s, with jitter. */
export function backoffMs(failures: number): number {
  return Math.min(250 * 2 ** (failures - 1), 10_000) * (0.75 + Math.random() / 2);
}

/** Repeats a call for as long as Belfry is briefly away, up to a time. */
export async function persist<Value>(call: () => Promise<Value>, forMs: number, signal?: AbortSignal): Promise<Value> {
  const deadline = Date.now() + forMs;
  for (let failures = 1; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (!isTransient(error) || Date.now() >= deadline) throw error;
      await delay(backoffMs(failures), signal);
    }
  }
}
