import * as z from "zod";
import type { Call, Outcome, StartCall } from "../../core/effects.ts";
import type { Http } from "../http.ts";
import { isSuccess, jsonOf, pollTroubleOf, troubleOf, unreadable } from "../outcomes.ts";
import type { Exchange } from "../wire.ts";
import { type Adapter, BRIEF_TIMEOUT_MS } from "./adapter.ts";
import { isTooLarge, reported, TOO_LARGE } from "./agent-report.ts";
import {
  errorOf,
  type GraphRun,
  isUnderWay,
  runList,
  statusOf,
  type Thread,
  thread,
  threadOutcome,
  threadState,
} from "./langgraph-thread.ts";
import { NOT_THERE_YET, noTraceOfStart, troubleBeforeStart, uuidOf } from "./start-once.ts";

const ADVICE = "The target's URL must be the root of a LangGraph server.";

/** `value` is missing unless the exchange was a success, with a body of the expected shape. */
interface Read<Value> {
  exchange: Exchange;
  value?: Value;
}

/** A LangGraph server. Each run has a thread of its own, which is made before the graph is started on it. */
export const langgraph: Adapter = {
  async start(call, http) {
    const { exchange, value: runs } = await readRuns(call, http);
    if (runs?.length) return accepted(call, "running");
    if (!runs && !hasStatus(exchange, 404)) {
      const isForeign = isSuccess(exchange) && !exchange.cut;
      return troubleBeforeStart(call, isForeign ? unreadable(exchange, ADVICE) : troubleOf(exchange));
    }

    // Only one attempt can make the thread, and none starts a graph without it. So whoever makes it is the first.
    const body = { thread_id: uuidOf(call), if_exists: "raise", metadata: labelsOf(call) };
    const made = await post(call, http, "/threads", body);
    if (hasStatus(made, 409)) {
      if (call.uncertainSince !== null) return noTraceOfStart(call, `The thread ${uuidOf(call)} has no run.`);
    } else if (!isSuccess(made)) {
      const trouble = troubleOf(made);
      return troubleBeforeStart(
        call,
        hasStatus(made, 404) ? { ...trouble, error: `${ADVICE} ${trouble.error}` } : trouble,
      );
    }

    const started = await post(call, http, `${threadPath(call)}/runs`, runOf(call), call.timeoutMs);
    return isSuccess(started) ? accepted(call, "queued") : troubleOf(started);
  },

  async poll(call, http) {
    // The thread first: if it is at rest and no run is under way afterwards, its values are final.
    const { exchange, value: thread } = await readThread(call, http);
    if (!thread) return pollTroubleOf(exchange);
    const runs = await readRuns(call, http);
    if (!runs.value) return pollTroubleOf(runs.exchange);

    const status = statusOf(thread, runs.value);
    if (status !== "failed") return threadOutcome(thread, { status });
    const state = await read(call, http, `${threadPath(call)}/state`, threadState);
    const error =
      (state.value && errorOf(state.value)) ?? "The graph failed or timed out. Its server's log has the cause.";
    return threadOutcome(thread, { status, error });
  },

  async cancel(call, http) {
    const { exchange, value: runs } = await readRuns(call, http);
    if (!runs) return exchange;
    if (runs.length === 0) return NOT_THERE_YET;
    const cancels = runs
      .filter(isUnderWay)
      .map(({ run_id }) => post(call, http, `${threadPath(call)}/runs/${encodeURIComponent(run_id)}/cancel`));
    return (await Promise.all(cancels)).find((answer) => !isSuccess(answer)) ?? null;
  },
};

function runOf(call: StartCall): object {
  const { payload, ...facts } = call.delivery;
  return {
    assistant_id: call.target.assistantId,
    input: typeof payload === "string" ? { messages: [{ role: "user", content: payload }] } : payload,
    config: { configurable: { belfry: facts } },
    metadata: labelsOf(call),
    multitask_strategy: "reject",
  };
}

/** Flat, so that threads and traces can be searched by them. */
function labelsOf({ agent, subscription, runId }: Call): Record<string, string> {
  return { belfry_agent: agent, belfry_subscription: subscription, belfry_run_id: runId };
}

function accepted(call: Call, status: "queued" | "running"): Outcome {
  return reported({ status, statusUrl: urlOf(call, threadPath(call)), logs: [`LangGraph thread ${uuidOf(call)}`] });
}

function readRuns(call: Call, http: Http): Promise<Read<GraphRun[]>> {
  return read(call, http, `${threadPath(call)}/runs?limit=100`, runList);
}

async function readThread(call: Call, http: Http): Promise<Read<Thread>> {
  const whole = await read(call, http, threadPath(call), thread);
  if (!isTooLarge(whole.exchange)) return whole;
  const exchange = await post(call, http, "/threads/search", { ids: [uuidOf(call)], select: ["status"] });
  const [found] = valueIn(exchange, z.array(thread)) ?? [];
  return { exchange, value: found && { ...found, values: TOO_LARGE } };
}

async function read<Value>(call: Call, http: Http, path: string, schema: z.ZodType<Value>): Promise<Read<Value>> {
  const exchange = await http({ method: "GET", url: urlOf(call, path), timeoutMs: BRIEF_TIMEOUT_MS });
  return { exchange, value: valueIn(exchange, schema) };
}

function post(call: Call, http: Http, path: string, body?: object, timeoutMs = BRIEF_TIMEOUT_MS): Promise<Exchange> {
  return http({ method: "POST", url: urlOf(call, path), body, timeoutMs });
}

function valueIn<Value>(exchange: Exchange, schema: z.ZodType<Value>): Value | undefined {
  return isSuccess(exchange) ? schema.safeParse(jsonOf(exchange)).data : undefined;
}

function hasStatus(exchange: Exchange, status: number): boolean {
  return exchange.kind === "response" && exchange.status === status;
}

function threadPath(call: Call): string {
  return `/threads/${uuidOf(call)}`;
}

/** Keeps the path that the server is mounted at, and the query that a gateway may need. */
function urlOf({ target }: Call, path: string): string {
  const root = new URL(target.url);
  const url = new URL(root.origin + root.pathname.replace(/\/+$/, "") + path);
  for (const [name, value] of root.searchParams) url.searchParams.append(name, value);
  return url.href;
}
