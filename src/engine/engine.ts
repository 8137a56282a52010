import type { Client } from "../client/client.ts";
import { delay } from "../client/delay.ts";
import { BelfryError, invalid, isTransient, messageOf, unwrap } from "../client/errors.ts";
import type { Declared } from "../contract/api.ts";
import type { Cancellation, Delivery, GateAnswer } from "../contract/messages.ts";
import { parse } from "../contract/parse.ts";
import { report } from "../contract/schemas/report.ts";
import { pathParams } from "../contract/schemas/requests.ts";
import { tickOf } from "./context.ts";
import { LONGEST_TIMER_MS } from "./countdown.ts";
import { checkJob } from "./declaration.ts";
import { Execution } from "./execution.ts";
import { formatRedacted } from "./format.ts";
import { clientFromEnvironment, hostStopsBackgroundWork } from "./host.ts";
import { type CronJob, isRejected, type TickContext } from "./job.ts";
import { type Logger, logToConsole, neverThrowing } from "./log.ts";
import type { EngineOptions, SyncOptions } from "./options.ts";
import { isDismissal, Reporter } from "./reporter.ts";
import { syncJobs } from "./sync.ts";
import { createVerifier, type Verifier } from "./verify.ts";

/** A Worker's `ctx`. */
interface Lifetime {
  waitUntil(work: Promise<unknown>): void;
}

const LOG_FLUSH_MS = 1000;
/** How long a drain that has run out of time still waits for Belfry to hear of it. */
const LAST_REPORTS_MS = 5000;

/**
 * Runs cron jobs in your own app, when Belfry calls it.
 *
 * @example
 * const engine = createEngine({ agent: "shop", url: "https://shop.example.com/belfry", crons: await loadCrons("crons") });
 * app.post("/belfry", (c) => engine.fetch(c.req.raw));
 * await engine.sync();
 */
export function createEngine<Context = unknown, Env = unknown>(
  options: EngineOptions<Context, Env>,
): Engine<Context, Env> {
  return new Engine(options);
}

export class Engine<Context = unknown, Env = unknown> {
  readonly #options: EngineOptions<Context, Env>;
  readonly #logger: Logger;
  readonly #verify: Verifier;
  /** Each delivery that is being claimed or run, and when that will be over. */
  readonly #inFlight = new Map<Execution, Promise<void>>();
  readonly #client: Client;
  #isDraining = false;

  constructor(options: EngineOptions<Context, Env>) {
    const { agent, crons, secret, leaseSeconds } = options;
    const logger = neverThrowing(options.logger ?? logToConsole);
    unwrap(parse(pathParams.required({ agent: true }), { agent }));
    unwrap(parse(report, { status: "running", leaseSeconds }));
    for (const [id, job] of Object.entries(crons)) {
      if (isRejected(job))
        logger({ level: "error", cron: id, message: formatRedacted(["Not loaded.", job.loadError]) });
      else checkNamedJob(job, id);
    }
    this.#options = options;
    this.#logger = logger;
    this.#client = options.client ?? clientFromEnvironment(options.fetch);
    this.#verify = createVerifier(async () => secret ?? (await this.#client.signingSecret(agent)).secret);
  }

  /**
   * Takes Belfry's requests, on any path. It needs no `this`.
   * @example export default { fetch: engine.fetch };
   */
  readonly fetch = async (request: Request, env?: Env, lifetime?: Lifetime): Promise<Response> => {
    if (request.method !== "POST") return refusal(405, "This is a Belfry engine. It takes signed POST requests.");
    let message: Delivery | Cancellation | null = null;
    try {
      message = await this.#verify<Delivery | Cancellation>(request);
      if (!message)
        return refusal(401, `The request is not signed with the secret of the agent "${this.#options.agent}".`);
      if (message.type === "run.due") return await this.#start(message, env as Env, lifetime);
      if (message.type === "run.gate") return await this.#askGate(message, env as Env, request.signal);
      if (message.type === "run.cancel") return this.#cancel(message);
      return refusal(400, "This engine takes runs, gates and cancellations, and no alerts.");
    } catch (error) {
      const why = formatRedacted([error instanceof BelfryError ? error.message : error]);
      this.#logger({ level: "error", cron: message?.trigger, runId: message?.runId, message: why });
      // Whoever sent a request that could not be verified is told nothing of the app's setup.
      if (!message) return refusal(503, "The engine cannot check signatures. Its own log says why.");
      return refusal(isTransient(error) ? 503 : 500, why);
    }
  };

  /**
   * Makes the agent's declared subscriptions match the jobs. Call it once the app listens, or run `belfry sync`.
   * With no valid job, it throws rather than remove a subscription, unless `allowEmpty` is set.
   * @example const { created, rejected } = await engine.sync();
   */
  async sync(options: SyncOptions = {}): Promise<Declared> {
    const { agent, crons, url, headers } = this.#options;
    if (!url) throw invalid("url", "To sync, give createEngine the address at which Belfry reaches it.");
    const declared = await syncJobs(this.#client, { agent, crons, url, headers }, options);
    for (const { id, reason } of declared.rejected) {
      const isNews = !isRejected(crons[id] ?? {});
      if (isNews) this.#logger({ level: "error", cron: id, message: `Rejected by Belfry. ${reason}` });
    }
    return declared;
  }

  /**
   * Answers 503 to new runs, which Belfry sends again later, and waits for those in flight. After `timeoutMs` the
   * rest are aborted and recorded as failed.
   * @example process.once("SIGTERM", () => engine.drain({ timeoutMs: 20_000 }).then(() => process.exit()));
   */
  async drain({ timeoutMs = 20_000 }: { timeoutMs?: number } = {}): Promise<void> {
    this.#isDraining = true;
    await this.#idleWithin(timeoutMs);
    const waited = timeoutMs > 0 ? ` after ${timeoutMs} ms of waiting` : "";
    for (const execution of this.#inFlight.keys()) {
      execution.fail(`The app shut down, and the job was still running${waited}.`);
    }
    await this.#idleWithin(LAST_REPORTS_MS);
    for (const execution of this.#inFlight.keys()) execution.abandon();
  }

  async #start(delivery: Delivery, env: Env, lifetime?: Lifetime): Promise<Response> {
    if (this.#isDraining) return refusal(503, "The app is shutting down.", { "retry-after": "1" });
    const { callback } = delivery;
    if (!callback) return refusal(400, 'This is an engine: set the type of the subscription\'s target to "engine".');
    const job = this.#jobOf(delivery);
    const { url, fetch, leaseSeconds = 60, hold = hostStopsBackgroundWork() } = this.#options;

    // A Worker has few subrequests to spend, and cannot abort the work of one request from another.
    const flushMs = hold ? Infinity : LOG_FLUSH_MS;
    const reporter = new Reporter({ callback, fetch, leaseSeconds, flushMs });
    const execution = new Execution(delivery, reporter, this.#logger);
    const claim = reporter.claim(hold ? undefined : url);
    const run = (): Promise<void> =>
      execution.run(async (controls) => job.handler({ ...(await this.#contextOf(delivery, env)), ...controls }));
    const done = claim.then(run, () => {}).finally(() => this.#inFlight.delete(execution));
    this.#inFlight.set(execution, done);
    lifetime?.waitUntil?.(done);

    await claim.catch((error) => {
      if (!isDismissal(error)) throw error;
    });
    if (hold) await done;
    // Belfry ignores this where the run has ended, or where another executor has claimed it.
    return Response.json(reporter.active, { status: 202 });
  }

  async #askGate(delivery: Delivery, env: Env, signal: AbortSignal): Promise<Response> {
    const { gate } = this.#jobOf(delivery);
    // The gate has been taken out of the code, and the subscription has yet to be synced.
    if (typeof gate !== "function") return Response.json({ fire: true } satisfies GateAnswer);
    const log = (...values: unknown[]): void =>
      this.#logger({ level: "info", cron: delivery.trigger, runId: delivery.runId, message: formatRedacted(values) });
    const answer = await gate({ ...(await this.#contextOf(delivery, env)), signal, log });
    if (typeof answer === "boolean") return Response.json({ fire: answer } satisfies GateAnswer);
    if (typeof answer?.fire === "boolean") return Response.json(answer);
    throw invalid("gate", `Must return true, false or { fire, payload }. Got ${formatRedacted([answer])}.`);
  }

  #cancel({ runId, reason }: Cancellation): Response {
    for (const execution of this.#inFlight.keys()) {
      if (execution.runId === runId) execution.cancel(reason);
    }
    return new Response(null, { status: 204 });
  }

  /** Throws, which makes a 500: during a deploy, the next attempt may reach a replica that has the job. */
  #jobOf({ trigger }: Delivery): CronJob<Context> {
    const { crons } = this.#options;
    const job = Object.hasOwn(crons, trigger) ? crons[trigger] : undefined;
    if (!job) throw new BelfryError("not_found", `The app has no job "${trigger}". Sync, to remove its subscription.`);
    if (isRejected(job)) throw new BelfryError("broken", `The job could not be loaded. ${job.loadError}`);
    return job;
  }

  async #contextOf(delivery: Delivery, env: Env): Promise<Omit<TickContext<Context>, "signal" | "log">> {
    const { context = (given) => given as unknown as Context } = this.#options;
    return { ...tickOf(delivery), belfry: this.#client, context: await context(env) };
  }

  async #idleWithin(ms: number): Promise<void> {
    const idle = new AbortController();
    await Promise.race([Promise.all(this.#inFlight.values()), delay(Math.min(ms, LONGEST_TIMER_MS), idle.signal)]);
    idle.abort();
  }
}

function checkNamedJob(job: unknown, id: string): void {
  try {
    checkJob(job, id);
  } catch (error) {
    throw invalid(`crons.${id}`, messageOf(error));
  }
}

function refusal(status: number, text: string, headers?: Record<string, string>): Response {
  return new Response(text, { status, headers });
}
