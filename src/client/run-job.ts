import type { TriggerRequest } from "../contract/api.ts";
import { isActive, type Run, type RunStatus } from "../contract/run.ts";
import type { Subscription, SubscriptionName } from "../contract/subscription.ts";
import type { IdempotentOptions } from "./call.ts";
import type { Client } from "./client.ts";
import { persist } from "./delay.ts";
import { BelfryError, hasCode, invalid } from "./errors.ts";

export interface JobOptions extends TriggerRequest, IdempotentOptions {
  client: Client;
  agent: string;
  /** Needed when the agent has several. */
  subscription?: string;
  /** Cancels the run. */
  signal?: AbortSignal;
  /** Gets the run whenever it has been looked at, for showing progress. */
  onUpdate?: (run: Run) => void;
}

export interface JobResult {
  status: RunStatus;
  /** 0 for completed, waiting, skipped, or queued behind a waiting run. 1 for failed or cancelled. */
  exitCode: 0 | 1;
  run: Run;
}

const POLL_SECONDS = 2;
/** A deploy or restart of Belfry must not fail a job whose run goes on. */
const OUTAGE_MS = 300_000;
const SUCCESSES: RunStatus[] = ["completed", "waiting", "skipped", "queued"];

/**
 * Fires one tick now, under the overlap policy, and waits until the run has ended or waits for a person. Give the
 * subscription `enabled: false`, so that only the caller's clock fires it.
 *
 * @example
 * process.exitCode = (await runJob({ client, agent: "sweep" })).exitCode;
 */
export async function runJob(options: JobOptions): Promise<JobResult> {
  const { client, agent, subscription, signal, idempotencyKey, onUpdate, ...request } = options;
  const name = subscription === undefined ? await onlySubscription(client, agent) : { agent, id: subscription };
  signal?.throwIfAborted();
  // Not abortable: a run whose id never arrived could not be cancelled.
  let { run } = await client.trigger(name, request, { idempotencyKey });
  onUpdate?.(run);

  try {
    while (!(await persist(() => isSettled(client, run), OUTAGE_MS, signal))) {
      const wait = { wait: POLL_SECONDS, seen: run.status };
      run = await persist(() => client.getRun(run, wait, { signal }), OUTAGE_MS, signal);
      onUpdate?.(run);
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
    run = await cancel(client, run);
    onUpdate?.(run);
  }
  return { status: run.status, exitCode: SUCCESSES.includes(run.status) ? 0 : 1, run };
}

/** The subscription that an agent's name stands for, when it has just one. */
export async function onlySubscription(client: Client, agent: string): Promise<SubscriptionName> {
  const ids: string[] = [];
  for await (const { id } of client.subscriptions({ agent })) if (ids.push(id) > 10) break;
  const [id] = ids;
  if (id === undefined) throw new BelfryError("not_found", `The agent "${agent}" has no subscriptions.`);
  if (ids.length > 1) throw invalid("subscription", `The agent "${agent}" has several. Name one: ${ids.join(", ")}.`);
  return { agent, id };
}

async function isSettled(client: Client, run: Run): Promise<boolean> {
  if (!isActive(run.status) || run.status === "waiting") return true;
  return run.status === "queued" && run.firedAt === null && (await isBehindWaitingRuns(client, run));
}

/** Whether every place that the run could take is held by a run that waits for a person. */
async function isBehindWaitingRuns(client: Client, run: Run): Promise<boolean> {
  const own = await client.getSubscription({ agent: run.agent, id: run.subscription });
  const rivals: Subscription[] = own.concurrencyKey === null ? [own] : [];
  if (own.concurrencyKey !== null) {
    for await (const other of client.subscriptions({ agent: run.agent }, { onBroken: () => {} })) {
      if (other.concurrencyKey === own.concurrencyKey) rivals.push(other);
    }
  }
  const busy = rivals.filter(({ activeRuns }) => activeRuns > 0);
  const waiting = await Promise.all(busy.map((rival) => client.listRuns(rival, { status: "waiting" })));
  return waiting.flatMap(({ runs }) => runs).length >= Math.min(...rivals.map((rival) => rival.concurrencyLimit));
}

async function cancel(client: Client, run: Run): Promise<Run> {
  try {
    return await client.cancelRun(run);
  } catch (error) {
    if (!hasCode(error, "run_ended")) throw error;
    return client.getRun(run);
  }
}
