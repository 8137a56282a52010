import { NEVER, SECOND } from "../core/time.ts";
import type { Platform } from "./platform.ts";

/** An object's alarm, set so that it neither ends its own chain nor costs needless writes. */
export class Alarm {
  readonly #platform: Platform;
  /** As far as this instance knows. */
  #armedFor = NEVER;
  #rangFor = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** To be called first in the alarm handler. */
  rang(scheduledTime: number): void {
    this.#rangFor = scheduledTime;
    this.forget();
  }

  /** The stored alarm is gone, or not to be trusted. */
  forget(): void {
    this.#armedFor = NEVER;
  }

  /** Makes sure that it rings by this time. An earlier one is left alone, since an alarm is only a prompt to look. */
  ringBy(time: number): void {
    const now = this.#platform.now();
    const wanted = Math.max(time, now + 1);
    // Setting the time of the alarm that is ringing would be taken for no change, and no alarm would follow. A time
    // just before it may be clamped to it. One well before it stands, or an early alarm would hold up all other work.
    const at = wanted > this.#rangFor - SECOND ? Math.max(wanted, this.#rangFor + 1) : wanted;
    const isOverdue = this.#armedFor < now - SECOND;
    if (at === NEVER || (this.#armedFor <= at && !isOverdue)) return;
    this.#platform.setAlarm(at);
    this.#armedFor = at;
  }
}
