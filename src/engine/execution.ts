import { boundedResult, shorten } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import type { Delivery } from "../contract/messages.ts";
import { parse } from "../contract/parse.ts";
import type { Report, Usage } from "../contract/run.ts";
import { figuresOf, report } from "../contract/schemas/report.ts";
import { Countdown } from "./countdown.ts";
import { formatLine, formatRedacted, toJson } from "./format.ts";
import type { CronContext } from "./job.ts";
import type { LogEntry, Logger } from "./log.ts";
import { isDismissal, type Reporter } from "./reporter.ts";

/** What an execution adds to a handler's context. */
export type Controls = Pick<CronContext, "signal" | "log" | "skip" | "spend" | "setNextRunAt" | "waitFor">;

/** Belfry takes no lines after the timeout, and the last ones tell where the handler hung. */
const LAST_FLUSH_LEAD_MS = 500;

/** One claimed run, from the start of its handler to its last report. */
export class Execution {
  readonly runId: string;
  readonly #delivery: Delivery;
  readonly #reporter: Reporter;
  readonly #logger: Logger;
  readonly #work = new AbortController();
  readonly #reporting = new AbortController();
  /** The first ending counts. null: Belfry has ended the run, and wants no report. */
  readonly #ending = Promise.withResolvers<Report | null>();
  /** These stand still while the handler waits, as Belfry's own timeout does. */
  #countdowns: Countdown[] = [];
  #waits = 0;
  #isNearTimeout = false;
  #hasEnded = false;
  #skipped: Report | undefined;
  #nextRunAt: string | undefined;

  constructor(delivery: Delivery, reporter: Reporter, logger: Logger) {
    this.runId = delivery.runId;
    this.#delivery = delivery;
    this.#reporter = reporter;
    this.#logger = logger;
  }

  /** Resolves when the run has ended and Belfry knows. A handler that ignores its signal is not waited for. */
  async run(handler: (controls: Controls) => unknown): Promise<void> {
    const alive = new AbortController();
    this.#countdowns = this.#countdownsToTimeout(alive.signal);
    for (const countdown of this.#countdowns) countdown.start();
    this.#reporter
      .keepAlive(alive.signal, (error) => this.#note("warn", ["Could not renew the run's lease.", String(error)]))
      .catch(() => this.cancel());
    if (!this.#hasEnded) this.#perform(handler).then((ending) => this.#end(ending));

    const ending = await this.#ending.promise;
    alive.abort();
    for (const countdown of this.#countdowns) countdown.stop();
    if (ending === null) return;
    try {
      await this.#reporter.conclude(ending, this.#reporting.signal);
    } catch (error) {
      if (!isDismissal(error)) this.#note("error", ["Could not report the run's end.", String(error)]);
      else if (!this.#work.signal.aborted) this.#note("warn", ["Belfry had already ended the run."]);
    }
  }

  /** Stops a run that Belfry has already ended. Its deadline and ours race, and the handler must not see which won. */
  cancel(reason = this.#isNearTimeout ? "timeout" : undefined): void {
    const why = `Belfry has ended the run${reason ? `: ${reason}` : ""}.`;
    this.#stop(null, new DOMException(why, reason === "timeout" ? "TimeoutError" : "AbortError"));
  }

  /** Stops the run, and records it as failed. */
  fail(why: string): void {
    this.#stop({ status: "failed", error: why }, new DOMException(why, "AbortError"));
  }

  /** Gives up on telling Belfry. The lease then runs out. */
  abandon(): void {
    this.#reporting.abort();
  }

  #stop(ending: Report | null, reason: DOMException): void {
    if (this.#hasEnded) return;
    this.#note("warn", [reason.message]);
    this.#end(ending);
    this.#work.abort(reason);
  }

  #end(ending: Report | null): void {
    this.#hasEnded = true;
    this.#ending.resolve(ending);
  }

  #countdownsToTimeout(alive: AbortSignal): Countdown[] {
    const { timeoutSeconds } = this.#delivery;
    const timeoutMs = (timeoutSeconds ?? Infinity) * 1000;
    const reason = new DOMException(`The job timed out after ${timeoutSeconds} s.`, "TimeoutError");
    return [
      new Countdown(timeoutMs - LAST_FLUSH_LEAD_MS, () => {
        this.#isNearTimeout = true;
        this.#reporter.flush(alive).catch(() => {});
      }),
      // Belfry's own deadline has passed too. Any report makes it look, and record the reason `timeout`.
      new Countdown(timeoutMs, () => this.#stop({ status: "running", leaseSeconds: 1 }, reason)),
    ];
  }

  /** An approval that comes after the run has ended must not set the work off. */
  async #waitFor<Value>(pending: PromiseLike<Value>): Promise<Value> {
    if (++this.#waits === 1) this.#become("waiting");
    await Promise.race([this.#ending.promise, Promise.allSettled([pending])]);
    if (--this.#waits === 0) await this.#become("running");
    this.#work.signal.throwIfAborted();
    return pending;
  }

  /** A report that gets lost is made good by the next renewal. */
  async #become(status: "running" | "waiting"): Promise<void> {
    if (this.#hasEnded) return;
    for (const countdown of this.#countdowns) status === "waiting" ? countdown.stop() : countdown.start();
    await this.#reporter.announce(status).catch((error) => {
      if (isDismissal(error)) this.cancel();
    });
  }

  async #perform(handler: (controls: Controls) => unknown): Promise<Report> {
    const startedAt = Date.now();
    try {
      const value = await handler(this.#controls());
      const ending = this.#skipped ?? {
        status: "completed",
        result: this.#resultOf(value),
        nextRunAt: this.#nextRunAt,
      };
      if (!this.#hasEnded) this.#note("info", [`Run ${ending.status} after ${Date.now() - startedAt} ms.`]);
      return ending;
    } catch (error) {
      if (!this.#hasEnded) this.#note("error", ["Run failed.", error]);
      // An error may reach alerts and chat channels, which the history's lines do not.
      return { status: "failed", error: shorten(formatRedacted([error]), LIMITS.errorLength) };
    }
  }

  /** Work that was done must not fail for the shape of its result. */
  #resultOf(value: unknown): unknown {
    try {
      return boundedResult(toJson(value));
    } catch (error) {
      this.#log("warn", ["The result could not be turned into JSON.", error]);
      return null;
    }
  }

  #controls(): Controls {
    return {
      signal: this.#work.signal,
      log: (...values) => this.#log("info", values),
      waitFor: (pending) => this.#waitFor(pending),
      skip: (why) => {
        this.#skipped = { status: "skipped", result: this.#resultOf(why) };
      },
      spend: (usage) => {
        const { journal } = this.#reporter;
        for (const figure of figuresOf(usage))
          if (this.#isReportable({ usage: figure })) journal.usage = sumOf(journal.usage, figure);
      },
      setNextRunAt: (time) => {
        const nextRunAt = new Date(time).toJSON() ?? String(time);
        if (this.#isReportable({ nextRunAt })) this.#nextRunAt = nextRunAt;
      },
    };
  }

  /** One bad value would get the whole report refused, and the run's outcome with it. */
  #isReportable(fields: Partial<Report>): boolean {
    const checked = parse(report, { status: "running", ...fields });
    if (!checked.ok) this.#log("warn", ["Ignored", checked.problem.detail]);
    return checked.ok;
  }

  #log(level: LogEntry["level"], values: unknown[]): void {
    this.#reporter.journal.write(formatLine(values));
    this.#note(level, values);
  }

  #note(level: LogEntry["level"], values: unknown[]): void {
    this.#logger({ level, cron: this.#delivery.trigger, runId: this.runId, message: formatRedacted(values) });
  }
}

function sumOf(total: Usage | undefined, more: Usage | undefined): Usage {
  const sum = { ...total };
  for (const unit of ["tokens", "usd"] as const) if (more?.[unit]) sum[unit] = (sum[unit] ?? 0) + more[unit];
  return sum;
}
