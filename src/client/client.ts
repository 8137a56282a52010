import type * as api from "../contract/api.ts";
import type { DefinitionInput, DefinitionPatch } from "../contract/definition.ts";
import type { PathParams } from "../contract/routes.ts";
import { isActive, type Report, type Run } from "../contract/run.ts";
import type { Subscription, SubscriptionName } from "../contract/subscription.ts";
import { type Call, type CallOptions, type ClientOptions, createCall, type IdempotentOptions } from "./call.ts";
import { BelfryError } from "./errors.ts";
import { pages } from "./pages.ts";

/** What identifies a run. A `Run` is one. */
export interface RunName {
  agent: string;
  subscription: string;
  id: string;
}

export interface SubscriptionsOptions extends CallOptions {
  /** Told of each subscription that is listed but cannot be read. Without it, they are thrown after the last page. */
  onBroken?: (broken: api.BrokenSubscription) => void;
}

export interface WatchOptions extends CallOptions {
  /** The longest that one request waits for a change of status. Log lines are at most this late. 20 by default. */
  waitSeconds?: number;
}

/**
 * Connects to a deployment. Nothing is sent until the first call.
 *
 * @example
 * const belfry = createClient({ url: "https://belfry.example.workers.dev", token });
 * await belfry.putSubscription({ agent: "digest", id: "morning" }, { cron: "0 8 * * 1-5", target: { url } });
 */
export function createClient(options: ClientOptions): Client {
  return new Client(createCall(options));
}

/** The REST API. Each method has the name of its OpenAPI operation, and throws a `BelfryError` when it fails. */
export class Client {
  /**
   * Calls any route by name.
   * @example await belfry.call("getAgent", { params: { agent: "digest" } });
   */
  readonly call: Call;

  constructor(call: Call) {
    this.call = call;
  }

  /**
   * Checks that Belfry is up and configured.
   * @example const { channel } = await belfry.health();
   */
  health(options?: CallOptions): Promise<{ status: "ok"; channel: string }> {
    return this.call("health", options);
  }

  /**
   * The API's OpenAPI document.
   * @example console.log(await belfry.openapi());
   */
  openapi(options?: CallOptions): Promise<object> {
    return this.call("openapi", options);
  }

  /**
   * The channel, what the token may do, and totals over all that it can see.
   * @example const { failing } = await belfry.overview();
   */
  overview(options?: CallOptions): Promise<api.Overview> {
    return this.call("overview", options);
  }

  /**
   * Describes a schedule and lists its next ticks, storing nothing.
   * @example const { summary, next } = await belfry.preview({ cron: "0 8 * * 1-5", timezone: "Europe/Paris" });
   */
  preview(body: api.PreviewRequest, options?: CallOptions): Promise<api.Preview> {
    return this.call("preview", { body, ...options });
  }

  /**
   * One page of subscriptions.
   * @example const { subscriptions, nextCursor } = await belfry.listSubscriptions({ q: "digest" });
   */
  listSubscriptions(query?: api.SubscriptionQuery, options?: CallOptions): Promise<api.SubscriptionPage> {
    return this.call("listSubscriptions", { query, ...options });
  }

  /**
   * Every subscription that matches, page after page.
   * @example for await (const { agent, id } of belfry.subscriptions({ health: "failing" })) console.log(agent, id);
   */
  async *subscriptions(query?: api.SubscriptionQuery, options?: SubscriptionsOptions): AsyncGenerator<Subscription> {
    const unheard: string[] = [];
    const onBroken = options?.onBroken ?? (({ agent, id, error }) => unheard.push(`${agent}/${id}: ${error}`));
    for await (const page of pages((cursor) => this.listSubscriptions({ ...query, cursor }, options), query?.cursor)) {
      for (const broken of page.broken) onBroken(broken);
      yield* page.subscriptions;
    }
    if (unheard.length > 0) throw new BelfryError("broken", `Some subscriptions cannot be read. ${unheard.join(" ")}`);
  }

  /**
   * Registers a subscription whose id is in the definition, or is `cron:<expression>`.
   * @example await belfry.createSubscription("digest", { cron: "@daily", target: { url } });
   */
  createSubscription(
    agent: string,
    body: DefinitionInput & { id?: string },
    options?: CallOptions,
  ): Promise<Subscription> {
    return this.call("createSubscription", { params: { agent }, body, ...options });
  }

  /**
   * Registers a subscription, or replaces its definition.
   * @example await belfry.putSubscription({ agent: "sync", id: "crm" }, { everySeconds: 5400, target: { url } });
   */
  putSubscription(params: SubscriptionName, body: DefinitionInput, options?: CallOptions): Promise<Subscription> {
    return this.call("putSubscription", { params, body, ...options });
  }

  /**
   * A subscription with its live state. `secrets` adds header values, for the admin.
   * @example const { nextRunAt } = await belfry.getSubscription({ agent: "digest", id: "morning" });
   */
  getSubscription(
    params: SubscriptionName,
    query?: { secrets?: boolean },
    options?: CallOptions,
  ): Promise<Subscription> {
    return this.call("getSubscription", { params, query, ...options });
  }

  /**
   * Changes some settings. null restores a default.
   * @example await belfry.patchSubscription(morning, { timezone: "Europe/Paris", budget: null });
   */
  patchSubscription(params: SubscriptionName, body: DefinitionPatch, options?: CallOptions): Promise<Subscription> {
    return this.call("patchSubscription", { params, body, ...options });
  }

  /**
   * Deletes a subscription and its history.
   * @example await belfry.deleteSubscription(morning);
   */
  deleteSubscription(params: SubscriptionName, options?: CallOptions): Promise<void> {
    return this.call("deleteSubscription", { params, ...options });
  }

  /**
   * Stops the ticks, whatever `enabled` says, until `resume` or `reset`.
   * @example await belfry.pause(morning, { reason: "The CRM is being migrated." });
   */
  pause(params: SubscriptionName, body: api.PauseRequest = {}, options?: CallOptions): Promise<Subscription> {
    return this.call("pause", { params, body, ...options });
  }

  /**
   * Starts the ticks, whatever `enabled` says, until `pause` or `reset`.
   * @example await belfry.resume(morning);
   */
  resume(params: SubscriptionName, body: api.PauseRequest = {}, options?: CallOptions): Promise<Subscription> {
    return this.call("resume", { params, body, ...options });
  }

  /**
   * Forgets a pause or resume, so that `enabled` decides again.
   * @example await belfry.reset(morning);
   */
  reset(params: SubscriptionName, body: api.PauseRequest = {}, options?: CallOptions): Promise<Subscription> {
    return this.call("reset", { params, body, ...options });
  }

  /**
   * Runs now, under the overlap policy, without waiting for the end.
   * @example const { run } = await belfry.trigger(morning, { payload: { preview: true } });
   */
  trigger(
    params: SubscriptionName,
    body: api.TriggerRequest = {},
    options?: IdempotentOptions,
  ): Promise<api.Triggered> {
    return this.call("trigger", { params, body, ...options });
  }

  /**
   * Runs the ticks of a past range that were never sent, in order.
   * @example await belfry.backfill(morning, { from: "2027-01-04T00:00:00Z", to: "2027-01-08T23:59:59Z" });
   */
  backfill(params: SubscriptionName, body: api.BackfillRequest, options?: CallOptions): Promise<api.BackfillStarted> {
    return this.call("backfill", { params, body, ...options });
  }

  /**
   * Stops a backfill after its current run.
   * @example await belfry.stopBackfill(morning);
   */
  stopBackfill(params: SubscriptionName, options?: CallOptions): Promise<void> {
    return this.call("stopBackfill", { params, ...options });
  }

  /**
   * One page of runs, newest tick first.
   * @example const { runs } = await belfry.listRuns(morning, { limit: 10 });
   */
  listRuns(params: SubscriptionName, query?: api.RunQuery, options?: CallOptions): Promise<api.RunPage> {
    return this.call("listRuns", { params, query, ...options });
  }

  /**
   * The whole history, newest tick first.
   * @example for await (const run of belfry.runs(morning, { status: "failed" })) console.log(run.error);
   */
  async *runs(name: SubscriptionName, query?: api.RunQuery, options?: CallOptions): AsyncGenerator<Run> {
    for await (const page of pages((cursor) => this.listRuns(name, { ...query, cursor }, options), query?.cursor)) {
      yield* page.runs;
    }
  }

  /**
   * A run, at once or, with `wait`, when it changes.
   * @example run = await belfry.getRun(run, { wait: 30, seen: run.status });
   */
  getRun(run: RunName, query?: api.WaitQuery, options?: CallOptions): Promise<Run> {
    return this.call("getRun", { params: runParams(run), query, ...options });
  }

  /**
   * A run as it is now, then at each change of status and every `waitSeconds`, until it has ended.
   * @example for await (const { status } of belfry.watchRun(run)) console.log(status);
   */
  async *watchRun(name: RunName, { waitSeconds = 20, signal }: WatchOptions = {}): AsyncGenerator<Run> {
    let run = await this.getRun(name, {}, { signal });
    yield run;
    while (isActive(run.status)) {
      run = await this.getRun(name, { wait: waitSeconds, seen: run.status }, { signal });
      yield run;
    }
  }

  /**
   * Reports a run's progress or end, as its engine.
   * @example await belfry.report(run, { status: "completed", usage: { tokens: 1200 } });
   */
  report(run: RunName, body: Report, options?: CallOptions): Promise<Run> {
    return this.call("report", { params: runParams(run), body, ...options });
  }

  /**
   * Cancels an active run, and tells its engine to stop.
   * @example await belfry.cancelRun(run);
   */
  cancelRun(run: RunName, options?: CallOptions): Promise<Run> {
    return this.call("cancelRun", { params: runParams(run), ...options });
  }

  /**
   * Makes a new run for a finished run's tick.
   * @example const { run } = await belfry.retryRun(failed);
   */
  retryRun(run: RunName, options?: IdempotentOptions): Promise<api.Triggered> {
    return this.call("retryRun", { params: runParams(run), ...options });
  }

  /**
   * One page of agents.
   * @example const { agents, nextCursor } = await belfry.listAgents();
   */
  listAgents(query?: api.PageQuery, options?: CallOptions): Promise<api.AgentPage> {
    return this.call("listAgents", { query, ...options });
  }

  /**
   * Every agent, page after page.
   * @example for await (const { agent, failing } of belfry.agents()) console.log(agent, failing);
   */
  async *agents(options?: CallOptions): AsyncGenerator<api.Agent> {
    for await (const page of pages((cursor) => this.listAgents({ cursor }, options))) yield* page.agents;
  }

  /**
   * Makes an agent's declared subscriptions exactly this set. Those registered one by one are left alone.
   * @example await belfry.declare("digest", { defaults: { target: { url } }, subscriptions: [cron.on("0 8 * * *")] });
   */
  declare(
    agent: string,
    body: api.Declaration,
    query?: { dryRun?: boolean },
    options?: CallOptions,
  ): Promise<api.Declared> {
    return this.call("declare", { params: { agent }, body, query, ...options });
  }

  /**
   * An agent's totals, and what its last declaration had rejected.
   * @example const { rejected } = await belfry.getAgent("digest");
   */
  getAgent(agent: string, options?: CallOptions): Promise<api.Agent> {
    return this.call("getAgent", { params: { agent }, ...options });
  }

  /**
   * Deletes all of an agent's subscriptions, however many pages that takes, and gives their ids.
   * @example await belfry.deleteAgent("digest");
   */
  deleteAgent(agent: string, options?: CallOptions): Promise<string[]> {
    return idsOf((cursor) => this.call("deleteAgent", { params: { agent }, query: { cursor }, ...options }));
  }

  /**
   * Pauses all of an agent's subscriptions, and gives their ids.
   * @example await belfry.pauseAgent("digest", { reason: "Out of credit." });
   */
  pauseAgent(agent: string, body: api.PauseRequest = {}, options?: CallOptions): Promise<string[]> {
    return idsOf((cursor) => this.call("pauseAgent", { params: { agent }, query: { cursor }, body, ...options }));
  }

  /**
   * Undoes `pauseAgent` and the pauses that Belfry made. Gives the ids of the subscriptions that are not paused then.
   * @example await belfry.resumeAgent("digest");
   */
  resumeAgent(agent: string, body: api.PauseRequest = {}, options?: CallOptions): Promise<string[]> {
    return idsOf((cursor) => this.call("resumeAgent", { params: { agent }, query: { cursor }, body, ...options }));
  }

  /**
   * The `whsec_…` secret that signs an agent's deliveries.
   * @example const { secret } = await belfry.signingSecret("digest");
   */
  signingSecret(agent: string, options?: CallOptions): Promise<{ secret: string }> {
    return this.call("signingSecret", { params: { agent }, ...options });
  }

  /**
   * Creates an API key. Its `key` is shown only this once.
   * @example const { key } = await belfry.createKey({ name: "ci", access: "write", agent: "digest" });
   */
  createKey(body: api.KeyRequest, options?: CallOptions): Promise<api.CreatedKey> {
    return this.call("createKey", { body, ...options });
  }

  /**
   * One page of API keys.
   * @example const { keys, nextCursor } = await belfry.listKeys();
   */
  listKeys(query?: api.PageQuery, options?: CallOptions): Promise<api.KeyPage> {
    return this.call("listKeys", { query, ...options });
  }

  /**
   * Every API key, page after page.
   * @example for await (const { id, name } of belfry.keys()) console.log(id, name);
   */
  async *keys(options?: CallOptions): AsyncGenerator<api.Key> {
    for await (const page of pages((cursor) => this.listKeys({ cursor }, options))) yield* page.keys;
  }

  /**
   * Revokes an API key, by its id.
   * @example await belfry.deleteKey(created.id);
   */
  deleteKey(id: string, options?: CallOptions): Promise<void> {
    return this.call("deleteKey", { params: { key: id }, ...options });
  }
}

function runParams({ agent, subscription, id }: RunName): Partial<PathParams> {
  return { agent, id: subscription, run: id };
}

async function idsOf(change: (cursor: string | undefined) => Promise<api.AgentChange>): Promise<string[]> {
  const ids: string[] = [];
  for await (const page of pages(change)) ids.push(...page.ids);
  return ids;
}
