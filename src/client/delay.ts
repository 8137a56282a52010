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
