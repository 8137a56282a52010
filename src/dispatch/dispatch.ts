import type { Alert, AlertSummary } from "../contract/messages.ts";
import { parse } from "../contract/parse.ts";
import { pathOf } from "../contract/routes.ts";
import { gateAnswer } from "../contract/schemas/report.ts";
import type { Call, CancelCall, FollowCall, GateCall, GateOutcome, Outcome, StartCall } from "../core/effects.ts";
import type { Settings } from "../settings.ts";
import { BRIEF_TIMEOUT_MS } from "./adapters/adapter.ts";
import { ADAPTERS } from "./adapters/index.ts";
import { runToken } from "./credentials.ts";
import { type Http, httpOf } from "./http.ts";
import { isSuccess, isTransient, jsonOf, troubleOf, unreadable } from "./outcomes.ts";
import { type Fetch, transmit, type Wire } from "./wire.ts";

export interface NotifyFailure {
  error: string;
  mayRetry: boolean;
}

/** Everything that leaves Belfry: signed, held to the URL rules, and in the target's protocol. */
export interface Dispatch {
  /** The run's object lends its own `wire`, so that at the instant nothing stands between its last look and the send. */
  start(call: StartCall, wire: Wire): Promise<Outcome>;
  gate(call: GateCall): Promise<GateOutcome>;
  poll(call: FollowCall): Promise<Outcome>;
  /** Throws if it is worth trying again. */
  cancel(call: CancelCall): Promise<void>;
  notify(url: string, alert: Alert | AlertSummary): Promise<NotifyFailure | null>;
}

export function createDispatch(settings: Settings, fetch: Fetch): Dispatch {
  const ownWire: Wire = (request) => transmit(fetch, request);
  const httpFor = ({ agent, runId, target }: Call, wire = ownWire, messageId = runId): Http =>
    httpOf(settings, wire, { agent, messageId, headers: target.headers });

  return {
    start: (call, wire) => ADAPTERS[call.target.type].start(withCallback(call, settings), httpFor(call, wire)),

    async gate(call) {
      // An id of its own, or a receiver that serves both would take the run for a repeat of its gate.
      const http = httpFor(call, ownWire, `${call.runId}_gate`);
      const exchange = await http({
        method: "POST",
        url: call.target.url,
        body: call.delivery,
        timeoutMs: BRIEF_TIMEOUT_MS,
      });
      if (!isSuccess(exchange) || exchange.cut) return { error: `The gate failed. ${troubleOf(exchange).error}` };
      const answer = parse(gateAnswer, jsonOf(exchange));
      if (answer.ok) return answer.value;
      return {
        error: unreadable(exchange, `The gate must answer {"fire": true} or {"fire": false}. ${answer.problem.detail}`)
          .error,
      };
    },

    async poll(call) {
      const { poll } = ADAPTERS[call.target.type];
      if (!poll) throw new Error(`A ${call.target.type} target cannot be polled.`);
      return poll(call, httpFor(call));
    },

    async cancel(call) {
      const exchange = await ADAPTERS[call.target.type].cancel?.(call, httpFor(call));
      if (exchange && !isSuccess(exchange) && isTransient(troubleOf(exchange))) {
        throw new Error(`The cancellation of ${call.runId} did not get through.`);
      }
    },

    async notify(url, alert) {
      const http = httpOf(settings, ownWire, { agent: alert.agent, messageId: alert.id, headers: {} });
      const exchange = await http({ method: "POST", url, body: alert, timeoutMs: BRIEF_TIMEOUT_MS });
      if (isSuccess(exchange)) return null;
      // The body is left out of the log, since it may quote the URL.
      const trouble = troubleOf(exchange);
      return {
        error: exchange.kind === "response" ? `HTTP ${exchange.status}` : trouble.error,
        mayRetry: isTransient(trouble),
      };
    },
  };
}

function withCallback(call: StartCall, { signingKeys: [signingKey] }: Settings): StartCall {
  if (call.target.type !== "engine" || signingKey === undefined) return call;
  const { agent, subscription, runId, callback } = call;
  const url = callback.origin + pathOf("report", { agent, id: subscription, run: runId });
  return {
    ...call,
    delivery: { ...call.delivery, callback: { url, token: runToken(signingKey, call, callback.bornAt) } },
  };
}
