import type { Result } from "../../contract/problems.ts";
import { cancelErrandFor } from "../../core/attempts.ts";
import { type Decision, decide, nextDutyAt } from "../../core/decide.ts";
import type { Event, News } from "../../core/events.ts";
import { nextLeadMs } from "../../core/lead.ts";
import type { Snapshot } from "../../core/model.ts";
import type { Circumstances } from "../../core/step.ts";
import { nextDueAt } from "../../core/ticks.ts";
import { MINUTE, NEVER, SECOND } from "../../core/time.ts";
import { Alarm } from "../alarm.ts";
import type { Platform } from "../platform.ts";
import type { History } from "./history.ts";
import { Jobs, runFarewell } from "./jobs.ts";
import { Lead, rehearse } from "./lead.ts";
import { Signal } from "./signal.ts";
import { type SnapshotStore, withClaim } from "./store.ts";

/** Work that a request has begun is covered by an alarm this soon, in case the object dies. */
const GUARD_MS = SECOND;
/** An alarm handler gives way to a fresh one before it meets the limits on wall time and subrequests. */
const LONGEST_HOLD_MS = 14 * MINUTE;
const MOST_JOBS_IN_HOLD = 20;

/** The shell around the pure core: decide, commit in one transaction, perform the effects, arm the alarm. */
export class Driver {
  snapshot: Snapshot;
  readonly jobs: Jobs;
  /** Fires after every look at the subscription. */
  readonly changed: Signal;
  readonly #platform: Platform;
  readonly #store: SnapshotStore;
  readonly #history: History;
  readonly #alarm: Alarm;
  #lead: Lead | null = null;
  #isInAlarm = false;
  #isStopped = false;

  constructor(platform: Platform, store: SnapshotStore, history: History, snapshot: Snapshot) {
    this.snapshot = snapshot;
    this.jobs = new Jobs(platform, (news) => this.#onNews(news));
    this.changed = new Signal(platform);
    this.#platform = platform;
    this.#store = store;
    this.#history = history;
    this.#alarm = new Alarm(platform);
  }

  /** `requestKey` is stored with the run that the event asks for. */
  apply(event: Event, requestKey?: string): Result<Decision> {
    const now = this.#platform.now();
    this.#endLeadIfDue(now);
    try {
      const decided = decide(this.snapshot, event, this.#circumstances(now));
      if (decided.ok) this.#commit(decided.value, now, requestKey);
      return decided;
    } finally {
      this.#plan();
    }
  }

  /**
   * The handler stays open while there is work under way, since the runtime runs it again if the object dies.
   * That spares an ordinary tick a second alarm. It gives way as soon as anything else is due.
   */
  async alarm(scheduledTime: number): Promise<void> {
    const { now } = this.#platform;
    const holdUntil = now() + LONGEST_HOLD_MS;
    const lastJob = this.jobs.begun + MOST_JOBS_IN_HOLD;
    const wasTooLate = !this.#lead && nextDueAt(this.snapshot) <= now();
    if (wasTooLate) this.#store.leadMs = nextLeadMs(this.#store.leadMs, now() - scheduledTime);

    this.#alarm.rang(scheduledTime);
    this.#isInAlarm = true;
    try {
      this.apply({ type: "wake" });
      this.#lead?.wokeAt(scheduledTime);
      while (this.#isBusy() && this.jobs.begun < lastJob) {
        const until = Math.min(this.#wakeAt(), holdUntil);
        if (until <= now()) break;
        await this.changed.wait(until - now());
      }
    } finally {
      this.#isInAlarm = false;
    }
    this.#arm(0);
  }

  /** Whether the stored alarm is missing, overdue or too late. */
  isAlarmAmiss(stored: number | null): boolean {
    if (this.#isInAlarm || this.#isStopped) return false;
    const now = this.#platform.now();
    const wanted = this.#isBusy() ? now + GUARD_MS : this.#wakeAt();
    if (wanted === NEVER) return false;
    return stored === null || stored < now - MINUTE || stored > Math.max(wanted, now) + MINUTE;
  }

  rearm(): void {
    this.#alarm.forget();
    this.apply({ type: "wake" });
  }

  /** The subscription is being deleted. Whatever is still under way comes back to nothing. */
  stop(): void {
    this.#isStopped = true;
    this.#lead?.cancel();
    this.#lead = null;
    this.jobs.hangUpOnAllBut([]);
    this.changed.fire();
  }

  #onNews(news: News | null): void {
    if (!this.#isStopped) return news ? void this.apply(news) : this.#plan();
    const cancel = news?.type === "replied" && cancelErrandFor(news);
    if (cancel) runFarewell(this.#platform, cancel, this.snapshot.state, 0);
  }

  #circumstances(now: number): Circumstances {
    return { now, deployment: this.#platform.settings, past: this.#history, isCalling: this.jobs.isCalling };
  }

  #commit({ snapshot, finished, effects, requested }: Decision, now: number, requestKey?: string): void {
    const isRemembered = requested !== null && requestKey !== undefined;
    if (snapshot === this.snapshot && !isRemembered) return;
    this.#store.save(snapshot, null, () => {
      for (const run of finished) this.#history.add(run, now, snapshot.state);
      if (isRemembered) this.#history.rememberRequest(requestKey, requested.runId, now);
    });
    this.snapshot = snapshot;
    this.#lead?.dropClaim();

    this.jobs.hangUpOnAllBut(snapshot.active);
    for (const effect of effects) this.jobs.perform(effect, snapshot.state);
    for (const { run } of finished) {
      if (run.status !== "failed" && run.status !== "missed") continue;
      const { agent, subscription, id: runId, scheduledAt, reason, error, count } = run;
      this.#platform.log({ event: `run.${run.status}`, agent, subscription, runId, scheduledAt, reason, error, count });
    }
  }

  #plan(): void {
    if (this.#isStopped) return;
    try {
      this.#getReadyForTick();
    } finally {
      if (!this.#isInAlarm) this.#arm(GUARD_MS);
      this.changed.fire();
    }
  }

  /** The one place where the alarm is set. */
  #arm(guardMs: number): void {
    if (this.#isStopped) return;
    this.#alarm.ringBy(Math.min(this.#wakeAt(), this.#isBusy() ? this.#platform.now() + guardMs : NEVER));
  }

  #isBusy(): boolean {
    return !this.#isStopped && (this.jobs.isBusy || this.#lead !== null);
  }

  #wakeAt(): number {
    const leadAt = this.#lead ? NEVER : nextDueAt(this.snapshot) - this.#store.leadMs;
    return Math.min(leadAt, nextDutyAt(this.snapshot, this.jobs.isCalling));
  }

  /** Inside the lead: claims the tick and has its request signed, so that nothing is left to do at the instant. */
  #getReadyForTick(): void {
    const now = this.#platform.now();
    const dueAt = nextDueAt(this.snapshot);
    if (this.#lead?.dueAt !== dueAt) {
      this.#lead?.cancel();
      const isNear = now < dueAt && now >= dueAt - this.#store.leadMs;
      this.#lead = isNear ? new Lead(this.#platform, dueAt, () => this.#onInstant()) : null;
    }
    if (!this.#lead || this.#lead.hasClaim || now >= dueAt) return;
    const rehearsal = rehearse(this.snapshot, this.#circumstances(dueAt));
    if (!rehearsal) return;
    this.#store.save(this.snapshot, rehearsal.claim);
    this.#lead.hold(rehearsal, this.jobs);
  }

  #onInstant(): void {
    const { now, keepAlive } = this.#platform;
    const lead = this.#lead;
    // The send comes first, this object's and the crowd's. The next tick is at least a second away.
    if (lead && this.#endLeadIfDue(now())) keepAlive(lead.whenQuiet().then(() => this.#plan()));
    else this.apply({ type: "wake" });
  }

  /** Lets the claimed run go, and returns whether there was one. It is stored already, so nothing is written. */
  #endLeadIfDue(now: number): boolean {
    const lead = this.#lead;
    if (!lead || now < lead.dueAt) return false;
    this.#lead = null;
    this.#store.leadMs = lead.nextMs(this.#store.leadMs, now);
    const claim = lead.release(now, this.snapshot.definition);
    if (claim) this.snapshot = withClaim(this.snapshot, claim);
    return claim !== null;
  }
}
