import type * as api from "../../contract/api.ts";
import { ok, type Result, refuse } from "../../contract/problems.ts";
import { isActive, type Report, type Run } from "../../contract/run.ts";
import type { Subscription, SubscriptionName } from "../../contract/subscription.ts";
import { rangeOf } from "../../core/backfill.ts";
import type { Listing } from "../../core/effects.ts";
import type { Command, Steering } from "../../core/events.ts";
import { checkReach } from "../../core/key-bounds.ts";
import { listingOf } from "../../core/listing.ts";
import { iso, SECOND } from "../../core/time.ts";
import { type Disclosure, viewOf } from "../../core/view.ts";
import type { Platform } from "../platform.ts";
import type { Driver } from "./driver.ts";
import { type Change, type DefineRequest, Registry } from "./registry.ts";
import { findRun, pageOfRuns } from "./runs.ts";

const NO_SUCH_RUN = refuse("not_found", "There is no such run in this subscription's last 30 days.");

/** What can be asked of one subscription's object. Reads never advance its schedule. */
export class SubscriptionHost {
  readonly #platform: Platform;
  readonly #registry: Registry;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#registry = new Registry(platform);
  }

  async alarm(scheduledTime: number): Promise<void> {
    const opened = this.#registry.open();
    if (opened.ok) await opened.value.alarm(scheduledTime);
  }

  get(disclosure: Disclosure): Result<Subscription> {
    const opened = this.#registry.open();
    return opened.ok ? ok(viewOf(opened.value.snapshot, disclosure, this.#platform.now())) : opened;
  }

  /** For a declaration, which needs no more than what changed. */
  declare(request: DefineRequest): Promise<Result<Change>> {
    return this.#registry.inTurn(() => this.#define(request));
  }

  define(request: DefineRequest): Promise<Result<{ change: Change; subscription: Subscription }>> {
    return this.#registry.inTurn(async () => {
      const defined = await this.#define(request);
      if (!defined.ok) return defined;
      const read = this.get("urls");
      return read.ok ? ok({ change: defined.value, subscription: read.value }) : read;
    });
  }

  /** Also removes a subscription that cannot be read. With `onlyDeclared`, leaves one that the API made. */
  remove(name: SubscriptionName, caller: api.Caller, onlyDeclared = false): Promise<Result<undefined>> {
    return this.#registry.inTurn(async () => {
      const opened = this.#openFor(caller);
      if (!opened.ok && opened.problem.code !== "broken") return opened;
      if (opened.ok && onlyDeclared && opened.value.snapshot.state.source !== "declared") {
        return refuse("not_found", "There is no such declared subscription.");
      }
      await this.#registry.remove(name);
      return ok(undefined);
    });
  }

  async steer(command: Steering | { type: "stop-backfill" }, caller: api.Caller): Promise<Result<Subscription>> {
    const opened = this.#openFor(caller);
    if (!opened.ok) return opened;
    opened.value.apply(command);
    const subscription = this.get("urls");
    await opened.value.jobs.announced();
    return subscription;
  }

  trigger(request: api.TriggerRequest, caller: api.Caller, requestKey?: string): Result<api.Triggered> {
    const command = { type: "trigger", request, minGapMs: minGapOf(caller) } as const;
    return this.#request(ok(command), caller, requestKey && `trigger ${requestKey}`);
  }

  retry(runId: string, caller: api.Caller, requestKey?: string): Result<api.Triggered> {
    const found = this.#find(runId);
    if (!found.ok) return found;
    const of = this.#registry.history.find(runId);
    const command = of
      ? ok({ type: "retry", of, minGapMs: minGapOf(caller) } as const)
      : refuse("run_active", "Only a run that has ended can be retried. Cancel it first.");
    return this.#request(command, caller, requestKey && `retry ${runId} ${requestKey}`);
  }

  backfill(request: api.BackfillRequest, caller: api.Caller): Result<api.BackfillStarted> {
    if (caller.minIntervalSeconds) return refuse("forbidden", "A key with a shortest interval may not backfill.");
    const opened = this.#openFor(caller);
    if (!opened.ok) return opened;
    const now = this.#platform.now();
    const decided = opened.value.apply({ type: "backfill", request });
    if (!decided.ok) return decided;
    const { to, ticks } = rangeOf(decided.value.snapshot, request, now);
    return ok({ from: request.from, to: iso(to), ticks });
  }

  cancel(runId: string, caller: api.Caller): Result<Run> {
    return this.#actOnRun(this.#openFor(caller), { type: "cancel", runId });
  }

  /** A run's token names the `bornAt` of its subscription, so it is worthless once that has been deleted. */
  report(runId: string, report: Report, sender: api.Caller | { bornAt: number }): Result<Run> {
    const opened = "bornAt" in sender ? this.#openIfBornAt(sender.bornAt) : this.#openFor(sender);
    return this.#actOnRun(opened, { type: "report", runId, report });
  }

  listRuns(query: api.RunQuery): Result<api.RunPage> {
    const opened = this.#registry.open();
    if (!opened.ok) return opened;
    return ok(pageOfRuns(opened.value.snapshot, this.#registry.history, query, this.#platform.now()));
  }

  async getRun(runId: string, { wait = 0, seen }: api.WaitQuery): Promise<Result<Run>> {
    const { now } = this.#platform;
    const until = now() + wait * SECOND;
    const opened = this.#registry.open();
    const first = this.#find(runId);
    if (!opened.ok || !first.ok || !isActive(first.value.status)) return first;
    if (seen !== undefined && seen !== first.value.status) return first;

    const before = JSON.stringify(first);
    let latest: Result<Run> = first;
    while (now() < until && JSON.stringify(latest) === before) {
      await opened.value.changed.wait(until - now());
      latest = this.#find(runId);
    }
    return latest;
  }

  /** From a Lane: the run has a slot. Returns whether it still has a use for one. */
  offerSlot(bornAt: number, runId: string): boolean {
    const opened = this.#openIfBornAt(bornAt);
    if (!opened.ok) return false;
    opened.value.apply({ type: "slot-granted", runId });
    return opened.value.snapshot.active.some(({ id }) => id === runId);
  }

  /** From a Lane: the limit that this subscription sets on its key, if it still shares it. */
  limitOn(bornAt: number, key: string): number | null {
    const opened = this.#openIfBornAt(bornAt);
    const definition = opened.ok ? opened.value.snapshot.definition : null;
    return definition?.concurrencyKey === key ? definition.concurrencyLimit : null;
  }

  /** From the watchdog: mends the alarm, prunes the history, and says how the subscription should be listed. */
  check(): Promise<Listing | "gone" | "broken"> {
    return this.#registry.inTurn(async () => {
      const { getAlarm, log, now } = this.#platform;
      const alarm = await getAlarm();
      const opened = this.#registry.open();
      if (!opened.ok) return opened.problem.code === "broken" ? "broken" : "gone";
      const driver = opened.value;
      if (driver.isAlarmAmiss(alarm)) {
        const { agent, id: subscription } = driver.snapshot.state;
        log({ event: "watchdog.rearmed", agent, subscription, alarm: alarm && iso(alarm) });
        driver.rearm();
      }
      this.#registry.history.prune(now(), driver.snapshot.state);
      return listingOf(driver.snapshot);
    });
  }

  async #define(request: DefineRequest): Promise<Result<Change>> {
    const defined = await this.#registry.define(request);
    const opened = this.#registry.open();
    if (opened.ok) await opened.value.jobs.announced();
    return defined;
  }

  #openFor(caller: api.Caller): Result<Driver> {
    const opened = this.#registry.open();
    const reach = opened.ok ? checkReach(opened.value.snapshot.definition, caller) : opened;
    return reach.ok ? opened : reach;
  }

  #openIfBornAt(bornAt: number): Result<Driver> {
    const opened = this.#registry.open();
    return opened.ok && opened.value.snapshot.state.bornAt !== bornAt ? NO_SUCH_RUN : opened;
  }

  #find(runId: string): Result<Run> {
    const opened = this.#registry.open();
    if (!opened.ok) return opened;
    const run = findRun(opened.value.snapshot, this.#registry.history, runId);
    return run ? ok(run) : NO_SUCH_RUN;
  }

  #actOnRun(opened: Result<Driver>, command: Extract<Command, { runId: string }>): Result<Run> {
    if (!opened.ok) return opened;
    const found = this.#find(command.runId);
    const decided = found.ok ? opened.value.apply(command) : found;
    return decided.ok ? this.#find(command.runId) : decided;
  }

  #request(command: Result<Command>, caller: api.Caller, requestKey: string | undefined): Result<api.Triggered> {
    const opened = this.#openFor(caller);
    if (!opened.ok) return opened;
    const earlier = requestKey && this.#registry.history.runOfRequest(requestKey);
    if (earlier) return this.#triggered(earlier, true);
    const decided = command.ok ? opened.value.apply(command.value, requestKey) : command;
    if (!decided.ok) return decided;
    const { requested } = decided.value;
    return requested ? this.#triggered(requested.runId, requested.deduplicated) : NO_SUCH_RUN;
  }

  #triggered(runId: string, deduplicated: boolean): Result<api.Triggered> {
    const found = this.#find(runId);
    return found.ok ? ok({ run: found.value, deduplicated }) : found;
  }
}

function minGapOf({ minIntervalSeconds }: api.Caller): number {
  return (minIntervalSeconds ?? 0) * SECOND;
}
