/** setTimeout fires at once when it is given more. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timer that can be stopped, and goes on from where it was. One that is too long for setTimeout never rings. */
export class Countdown {
  readonly #ring: () => void;
  #leftMs: number;
  #startedAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ms: number, ring: () => void) {
    this.#leftMs = ms;
    this.#ring = ring;
  }

  start(): void {
    this.#startedAt = Date.now();
    if (this.#leftMs <= LONGEST_TIMER_MS) this.#timer = setTimeout(this.#ring, this.#leftMs);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#leftMs -= Date.now() - this.#startedAt;
  }
}
