import { BRIEF_TIMEOUT_MS } from "../../../src/dispatch/adapters/adapter.ts";
import { isPassing, pollTroubleOf, troubleOf } from "../../../src/dispatch/outcomes.ts";
import { SECOND } from "./clock.ts";
import { injected } from "./faults.ts";
import { remoteCall, transmit } from "./network.ts";

const CALLED_OFF = { kind: "failed", reason: "forbidden_url", httpStatus: null, error: "It was called off." };
const TIMED_OUT = { kind: "timeout", error: "No answer in time." };

/** Stands for `Dispatch`: it keeps its protocol with the objects, and asks simulated targets in place of HTTP. */
export function dispatcherOf(runtime, caller) {
  const { clock } = runtime;
  const method = (name, serve) => (given, extra) => {
    const call = structuredClone(given);
    return remoteCall(runtime, caller, name, (answer) => serve(call, (value) => answer({ value }), answer, extra));
  };

  /** Asks the run's object, which never answers if it has died since. */
  const ask = (cue, moment, then) =>
    transmit(runtime, () =>
      caller.resume(async () => {
        const go = await cue(moment);
        caller.send(() => transmit(runtime, () => then(go)));
      }),
    );

  /** Gives `then` the target's answer when it comes: null for a 2xx, and otherwise the exchange that failed. */
  const exchange = ({ status = 200, afterMs = 0, retryAfter = null }, timeoutMs, then) => {
    if (afterMs >= timeoutMs) return clock.after(timeoutMs, () => then(TIMED_OUT));
    const response = { kind: "response", status, text: "", cut: null, retryAfter };
    const failure = status === "unreachable" ? { kind: status, error: "The connection failed." } : response;
    return clock.after(afterMs, () => then(status < 300 ? null : failure));
  };

  return {
    start: method("start", (call, reply, _answer, cue) =>
      ask(cue, "send", (go) => {
        const sentAt = clock.now;
        if (!go) return reply({ sentAt, outcome: CALLED_OFF });
        const target = runtime.targetOf(call);
        runtime.trace?.(caller.name, `SENT ${call.delivery.idempotencyKey}, attempt ${call.delivery.attempt}`);
        runtime.oracle.sawDelivery(call);
        target.deliveries.push({ ...call.delivery, sentAt });
        const answer = target.onStart(call.delivery, call) ?? {};
        const { report = { status: "completed" }, status: httpStatus = 200, afterMs = 0 } = answer;
        const end = (failure) =>
          reply({ sentAt, outcome: failure ? troubleOf(failure) : { kind: "report", report, httpStatus } });
        exchange(answer, call.timeoutMs, end);
        if (call.target.type === "webhook" && afterMs > SECOND) {
          clock.after(SECOND, () => ask(cue, "hang-up", () => end(TIMED_OUT)));
        }
      }),
    ),

    gate: method("gate", (call, reply) => {
      const { fire = true, payload, ...answer } = runtime.targetOf(call).onGate(call.delivery) ?? {};
      exchange(answer, BRIEF_TIMEOUT_MS, (failure) => {
        if (!failure && fire) runtime.oracle.sawGateOpen(call);
        reply(failure ? { error: `The gate failed. ${troubleOf(failure).error}` } : { fire, payload });
      });
    }),

    poll: method("poll", (call, reply) => {
      const { report, ...answer } = runtime.targetOf(call).onPoll(call.runId);
      exchange(answer, BRIEF_TIMEOUT_MS, (failure) =>
        reply(failure ? pollTroubleOf(failure) : { kind: "report", report, httpStatus: 200 }),
      );
    }),

    cancel: method("cancel", (call, reply, answer) => {
      if (call.cancelUrl === null) return reply();
      const target = runtime.targetOf(call);
      target.cancellations.push({ runId: call.runId, reason: call.reason });
      exchange(target.onCancel(call.runId) ?? {}, BRIEF_TIMEOUT_MS, (failure) =>
        failure && isPassing(troubleOf(failure)) ? answer({ error: injected("a cancel failed") }) : reply(),
      );
    }),

    notify: method("notify", (_url, reply, _answer, alert) => {
      exchange(runtime.inbox.onAlert(alert) ?? {}, BRIEF_TIMEOUT_MS, (failure) => {
        if (!failure) runtime.inbox.alerts.push(structuredClone(alert));
        reply(failure && { error: troubleOf(failure).error, mayRetry: isPassing(troubleOf(failure)) });
      });
    }),
  };
}
