import * as z from "zod";
import { isActive, type Report } from "../../contract/run.ts";
import type { Call, FollowCall, Outcome, StartCall } from "../../core/effects.ts";
import type { Http } from "../http.ts";
import { isSuccess, jsonOf, pollTroubleOf, type Trouble, troubleOf, unreadable } from "../outcomes.ts";
import type { Exchange } from "../wire.ts";
import { messageOutcome, sendResult, statusOf, type Task, task, taskOutcome } from "./a2a-task.ts";
import { type Adapter, BRIEF_TIMEOUT_MS } from "./adapter.ts";
import { isTooLarge, maybeList, reported, TOO_LARGE } from "./agent-report.ts";
import { NOT_THERE_YET, noTraceOfStart, troubleBeforeStart, unknownOutcome, uuidOf } from "./start-once.ts";

const TASK_NOT_FOUND = -32001;
const METHOD_NOT_FOUND = -32601;
/** After an internal error or an invalid agent response, the agent may be at work all the same. */
const SERVER_FAULTS = [-32603, -32006];

const ADVICE = `The target's URL must be the JSON-RPC endpoint for A2A 1.0, from "supportedInterfaces" in the agent's card.`;

const rpcError = z.object({ error: z.object({ code: z.number(), message: z.string() }) });
const taskList = z.object({ tasks: maybeList(task) });

/** `code` is set when the agent itself has answered, with a JSON-RPC error. */
type Failure = { ok: false; exchange: Exchange; trouble: Trouble; code?: number };
type Answer<Value> = { ok: true; exchange: Exchange; value: Value } | Failure;

/** A2A 1.0 over JSON-RPC. Each run has a context of its own, by which its task can be found again. */
export const a2a: Adapter = {
  async start(call, http) {
    const earlier = await findTask(call, http);
    // The poll that follows fetches the artifacts, which a list leaves out.
    if (earlier.ok && earlier.value) return reported({ status: "running", ...handleOf(call, earlier.value) });
    if (!earlier.ok && earlier.code === undefined) return troubleBeforeStart(call, earlier.trouble);
    if (call.uncertainSince === null) return send(call, http);
    // Never sent again: an agent that answers with a message, or has restarted, has done the work and kept no task.
    if (earlier.ok) return noTraceOfStart(call, `The agent has no task in the context ${uuidOf(call)}.`);
    const finding = `The agent could not list its tasks. ${earlier.trouble.error}`;
    return earlier.trouble.kind === "failed" ? unknownOutcome(finding) : noTraceOfStart(call, finding);
  },

  async poll(call, http) {
    const answer = await rpc(call, http, "GetTask", { id: taskIdOf(call), historyLength: 0 }, task);
    if (answer.ok) return taskOutcome(answer.value);
    const { exchange, code, trouble } = answer;
    if (code === TASK_NOT_FOUND) return { ...trouble, kind: "failed", reason: "lost" };
    if (isTooLarge(exchange)) {
      const listed = await findTask(call, http);
      if (listed.ok && listed.value) return taskOutcome(listed.value, { result: TOO_LARGE });
    }
    return pollTroubleOf(exchange);
  },

  async cancel(call, http) {
    let id = taskIdOf(call);
    if (id === null) {
      const found = await findTask(call, http);
      if (!found.ok) return found.exchange;
      if (!found.value) return NOT_THERE_YET;
      if (!isActive(statusOf(found.value))) return null;
      id = found.value.id;
    }
    return (await rpc(call, http, "CancelTask", { id }, task)).exchange;
  },
};

async function send(call: StartCall, http: Http): Promise<Outcome> {
  const { payload, ...facts } = call.delivery;
  const message = {
    messageId: call.runId,
    contextId: uuidOf(call),
    role: "ROLE_USER",
    parts: [typeof payload === "string" ? { text: payload } : { data: payload, mediaType: "application/json" }],
    metadata: { belfry: facts },
  };
  const params = { message, configuration: { returnImmediately: true, historyLength: 0 } };
  const answer = await rpc(call, http, "SendMessage", params, sendResult, call.timeoutMs);
  if (!answer.ok) return answer.trouble;
  const sent = answer.value;
  return "task" in sent ? taskOutcome(sent.task, handleOf(call, sent.task)) : messageOutcome(sent.message);
}

async function findTask(call: Call, http: Http): Promise<Answer<Task | undefined>> {
  const contextId = uuidOf(call);
  const answer = await rpc(call, http, "ListTasks", { contextId, pageSize: 1, historyLength: 0 }, taskList);
  // A server that ignores the filter must not have a stranger's task adopted, or cancelled.
  return answer.ok ? { ...answer, value: answer.value.tasks.find((task) => task.contextId === contextId) } : answer;
}

/** The task's id is kept in the status URL's fragment, and logged for whoever has to answer the agent. */
function handleOf({ target }: Call, { id }: Task): Partial<Report> {
  return { statusUrl: new URL(`#${encodeURIComponent(id)}`, target.url).href, logs: [`A2A task ${id}`] };
}

function taskIdOf({ statusUrl }: FollowCall): string | null {
  return statusUrl === null ? null : decodeURIComponent(new URL(statusUrl).hash.slice(1));
}

async function rpc<Value>(
  { target }: Call,
  http: Http,
  method: string,
  params: object,
  result: z.ZodType<Value>,
  timeoutMs: number = BRIEF_TIMEOUT_MS,
): Promise<Answer<Value>> {
  const body = { jsonrpc: "2.0", id: 1, method, params };
  // Without the version, a server assumes 0.3.
  const exchange = await http({ method: "POST", url: target.url, body, headers: { "a2a-version": "1.0" }, timeoutMs });
  const answer = isSuccess(exchange) ? z.object({ result }).safeParse(jsonOf(exchange)).data : undefined;
  return answer ? { ok: true, exchange, value: answer.result } : { ok: false, exchange, ...failureIn(exchange) };
}

function failureIn(exchange: Exchange): Pick<Failure, "trouble" | "code"> {
  if (exchange.kind !== "response" || exchange.cut) return { trouble: troubleOf(exchange) };
  const trouble = isSuccess(exchange) ? unreadable(exchange, `The answer is not A2A. ${ADVICE}`) : troubleOf(exchange);
  if (trouble.kind === "unavailable" || trouble.kind === "timeout") return { trouble };

  const httpStatus = exchange.status;
  const refusal = rpcError.safeParse(jsonOf(exchange)).data?.error;
  if (!refusal) {
    const isMisaddressed = httpStatus === 404 || httpStatus === 405;
    return { trouble: isMisaddressed ? { ...trouble, error: `${ADVICE} ${trouble.error}` } : trouble };
  }
  const { code, message } = refusal;
  const error = `A2A error ${code}: ${message}${code === METHOD_NOT_FOUND ? ` ${ADVICE}` : ""}`;
  if (SERVER_FAULTS.includes(code)) return { code, trouble: { kind: "error", retryAfterMs: null, httpStatus, error } };
  return { code, trouble: { kind: "failed", reason: "http_error", httpStatus, error } };
}
