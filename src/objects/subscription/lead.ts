import type { Definition } from "../../contract/definition.ts";
import { decide } from "../../core/decide.ts";
import type { StartCall } from "../../core/effects.ts";
import { nextLeadMs, type Place, quietDelayMs, sendDelayMs } from "../../core/lead.ts";
import type { Snapshot } from "../../core/model.ts";
import type { Circumstances } from "../../core/step.ts";
import { SECOND } from "../../core/time.ts";
import { type Platform, sleep } from "../platform.ts";
import type { Jobs } from "./jobs.ts";
import type { Claim } from "./store.ts";

/** A timer that fires later than this was suspended, and what was decided for the instant may no longer hold. */
const STALE_SECONDS = 5;

export interface Rehearsal {
  claim: Claim;
  call: StartCall;
}

/** Makes a coming instant's decision now, which purity allows. It is of use if all that it does is start one run. */
export function rehearse(snapshot: Snapshot, circumstances: Circumstances): Rehearsal | null {
  const decided = decide(snapshot, { type: "wake" }, circumstances);
  if (!decided.ok) return null;
  const { finished, effects, snapshot: after } = decided.value;
  const [effect, ...otherEffects] = effects;
  const [run, ...otherRuns] = after.active.filter((run) => !snapshot.active.includes(run));
  const isNewRun = after.active.length === snapshot.active.length + 1;
  if (effect?.type !== "start" || !run || !isNewRun) return null;
  if (finished.length + otherEffects.length + otherRuns.length > 0) return null;
  return { claim: { at: circumstances.now, state: after.state, run }, call: effect.call };
}

/** The time between waking for a tick and its instant. */
export class Lead {
  readonly dueAt: number;
  readonly #platform: Platform;
  readonly #place: () => Place;
  #cancelTimer: () => void = () => {};
  #held: { claim: Claim; release(go: boolean): void } | null = null;
  #startedAt: number;
  /** null while the first request is being made ready. */
  #readyAt: number | null;
  #isMeasured = false;
  #quiet: Promise<void> | undefined;

  constructor(platform: Platform, dueAt: number, onInstant: () => void) {
    this.dueAt = dueAt;
    this.#platform = platform;
    this.#startedAt = this.#readyAt = platform.now();
    this.#place = platform.crowds.join(dueAt, platform.now());
    const sendAt = dueAt + sendDelayMs(this.#place());
    const wait = (): void => {
      const onTimer = (): void => (platform.now() < dueAt ? wait() : onInstant());
      this.#cancelTimer = platform.setTimer(sendAt - platform.now(), onTimer);
    };
    wait();
  }

  get hasClaim(): boolean {
    return this.#held !== null;
  }

  /** The time that the alarm itself was late counts towards what this lead needed. */
  wokeAt(alarmTime: number): void {
    this.#startedAt = Math.min(this.#startedAt, alarmTime);
  }

  /** The lead for the next tick, from what this one needed. */
  nextMs(leadMs: number, now: number): number {
    return nextLeadMs(leadMs, (this.#readyAt ?? now) - this.#startedAt, this.#place().behind);
  }

  /** Resolves when the others that are due at this instant are done with the thread. One timer serves all who ask. */
  whenQuiet(): Promise<void> {
    const delayMs = this.dueAt + quietDelayMs(this.#place()) - this.#platform.now();
    this.#quiet ??= sleep(this.#platform, Math.max(delayMs, 0));
    return this.#quiet;
  }

  hold({ claim, call }: Rehearsal, jobs: Jobs): void {
    if (!this.#isMeasured) this.#readyAt = null;
    this.#isMeasured = true;
    const { now } = this.#platform;
    const release = jobs.prepare(call, {
      onReady: () => {
        this.#readyAt ??= now();
      },
      whenQuiet: () => this.whenQuiet(),
    });
    this.#held = { claim, release };
  }

  /** The snapshot has changed, so the rehearsal no longer holds. */
  dropClaim(): void {
    this.#held?.release(false);
    this.#held = null;
  }

  cancel(): void {
    this.#cancelTimer();
    this.dropClaim();
  }

  /** Ends the lead at its instant. Returns the claim, if its run has now been sent. */
  release(now: number, { catchUp }: Definition): Claim | null {
    const freshMs = Math.min(STALE_SECONDS, catchUp.graceSeconds, catchUp.windowSeconds) * SECOND;
    const held = now - this.dueAt < freshMs ? this.#held : null;
    if (held) this.#held = null;
    held?.release(true);
    this.cancel();
    return held?.claim ?? null;
  }
}
