import { delay, persist } from "../client/delay.ts";
import { hasCode } from "../client/errors.ts";
import { exchange, type Fetch } from "../client/exchange.ts";
import type { Delivery } from "../contract/messages.ts";
import type { Report } from "../contract/run.ts";
import { Journal } from "./journal.ts";

export interface ReporterOptions {
  callback: NonNullable<Delivery["callback"]>;
  fetch?: Fetch;
  leaseSeconds: number;
  /** How soon new log lines are sent, if that is before the next renewal. */
  flushMs: number;
}

const REQUEST_MS = 10_000;
/** Room for several tries: a claim whose reply was lost stands, and only this executor can make use of it. */
const CLAIM_MS = 7000;
const CLAIM_REQUEST_MS = 3000;
/** How soon a renewal that failed is tried again, so that one gets through as soon as Belfry is back. */
const RENEW_AGAIN_MS = 2000;
/** After an outage, Belfry gives engines time to report before it counts their runs as lost. */
const LAST_WORD_MS = 3_600_000;

/** Whether Belfry has said that this run is no longer ours to work on. */
export function isDismissal(error: unknown): boolean {
  return hasCode(error, "other_executor", "run_ended", "not_found");
}

/** Speaks to Belfry for one delivery of a run: claims it, keeps its lease, and tells its end. */
export class Reporter {
  readonly journal = new Journal();
  /** New for each delivery, so that a repeat loses the claim even when it reaches the same process. */
  readonly #executor = crypto.randomUUID();
  readonly #options: ReporterOptions;
  #status: "running" | "waiting" = "running";
  #announced: Promise<void> = Promise.resolve();

  constructor(options: ReporterOptions) {
    this.#options = options;
  }

  get active(): Report {
    return { status: this.#status, executor: this.#executor, leaseSeconds: this.#options.leaseSeconds };
  }

  /** Resolves once the run is ours, and nobody else's. */
  async claim(cancelUrl: string | undefined): Promise<void> {
    try {
      await persist(() => this.#post({ ...this.active, cancelUrl }, undefined, CLAIM_REQUEST_MS), CLAIM_MS);
    } catch (error) {
      // The subscription reaches the app under another origin. Renewals will still hear of a cancel.
      if (cancelUrl === undefined || !hasCode(error, "invalid_request")) throw error;
      await this.claim(undefined);
    }
  }

  /** Renews the lease and sends new log lines, until the signal aborts. Throws only a dismissal. */
  async keepAlive(signal: AbortSignal, onFailure: (error: unknown) => void): Promise<void> {
    const renewMs = (this.#options.leaseSeconds * 1000) / 3;
    let renewAt = Date.now() + renewMs;
    while (!signal.aborted) {
      try {
        await delay(Math.min(this.#options.flushMs, renewAt - Date.now()), signal);
        if (Date.now() < renewAt && !this.journal.hasUnsentLines) continue;
        renewAt = Date.now() + renewMs;
        await this.flush(signal);
      } catch (error) {
        if (isDismissal(error)) throw error;
        renewAt = Math.min(renewAt, Date.now() + RENEW_AGAIN_MS);
        if (!signal.aborted) onFailure(error);
      }
    }
  }

  flush(signal?: AbortSignal): Promise<void> {
    return this.#post({ ...this.active, ...this.journal.unsent() }, signal);
  }

  /** One after another, so that a short wait's start cannot overtake its end. */
  announce(status: "running" | "waiting"): Promise<void> {
    this.#status = status;
    const flush = (): Promise<void> => this.flush();
    this.#announced = this.#announced.then(flush, flush);
    return this.#announced;
  }

  /** Sends the last word, through an outage if need be. */
  async conclude(ending: Report, signal: AbortSignal): Promise<void> {
    const { journal } = this;
    const send = async (): Promise<void> => {
      // One report holds either lines or the count of those that were dropped after them.
      if (journal.hasDroppedLines && journal.hasUnsentLines) await this.flush(signal);
      await this.#post({ ...ending, executor: this.#executor, ...journal.unsent() }, signal);
    };
    await persist(send, LAST_WORD_MS, signal);
  }

  async #post(report: Report, signal?: AbortSignal, timeoutMs = REQUEST_MS): Promise<void> {
    const { callback, fetch } = this.#options;
    const request = {
      url: callback.url,
      method: "POST",
      headers: { authorization: `Bearer ${callback.token}`, "content-type": "application/json" },
      body: JSON.stringify(report),
      timeoutMs,
      signal,
    };
    await exchange(request, fetch);
    this.journal.acknowledge(report);
  }
}
