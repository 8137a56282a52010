import type { Platform } from "../platform.ts";

/** Lets tasks wait for something to happen, and leaves no timer behind. */
export class Signal {
  readonly #platform: Platform;
  readonly #waiters = new Set<() => void>();

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  wait(mostMs: number): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        cancelTimer();
        this.#waiters.delete(end);
        resolve();
      };
      const cancelTimer = this.#platform.setTimer(mostMs, end);
      this.#waiters.add(end);
    });
  }

  fire(): void {
    for (const end of this.#waiters) end();
  }
}
