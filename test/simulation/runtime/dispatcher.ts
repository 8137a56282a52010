import { BRIEF_TIMEOUT_MS } from "../../../src/dispatch/adapters/adapter.ts";
import { isTransient, pollTroubleOf, troubleOf } from "../../../src/dispatch/outcomes.ts";
import { injected } from "./faults.ts";
import { remoteCall, transmit } from "./network.ts";

const CALLED_OFF = { kind: "forbidden", error: "It was called off." };
const TIMED_OUT = { kind: "timeout", error: "No answer in time." };

/** Stands for `Dispatch`: it keeps its protocol with the objects, and asks simulated targets in place of HTTP. */
export function dispatcherOf(runtime, caller) {
  const exchange = exchangeOn(runtime.clock);
  const method = (name, serve) => (given, extra) => {
    const call = structuredClone(given);
    return remoteCall(runtime, caller, name, (answer) => serve(call, (value) => answer({ value }), answer, extra));
  };

  return {
    // In place of a signed request, the call itself goes down the object's wire, which is `transmitterOf` below.
    start: method("start", (call, reply, _answer, wire) =>
      transmit(runtime, () =>
        caller.resume(async () => {
          const { failure, report, httpStatus } = await wire(call);
          const outcome = failure ? troubleOf(failure) : { kind: "report", report, httpStatus };
          caller.send(() => transmit(runtime, () => reply(outcome)));
        }),
      ),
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
        failure && isTransient(troubleOf(failure)) ? answer({ error: injected("a cancel failed") }) : reply(),
      );
    }),

    notify: method("notify", (_url, reply, _answer, alert) => {
      exchange(runtime.inbox.onAlert(alert) ?? {}, BRIEF_TIMEOUT_MS, (failure) => {
        if (!failure) runtime.inbox.alerts.push(structuredClone(alert));
        reply(failure && { error: troubleOf(failure).error, mayRetry: isTransient(troubleOf(failure)) });
      });
    }),
  };
}

/** Stands for the HTTP request that an object sends for a start. It honours the same cues. */
export function transmitterOf(runtime, sender) {
  const { clock } = runtime;
  return async (call, { send, read, hangUp }) => {
    const { promise: ended, resolve: end } = Promise.withResolvers();
    let isAborted = false;
    hangUp.then(() => {
      isAborted = true;
      end({ failure: TIMED_OUT });
    });
    if (!(await send)) return { failure: CALLED_OFF };
    if (isAborted) return ended;
    sender.pendingCalls += 1;
    sender.send(() => {
      const target = runtime.targetOf(call);
      runtime.trace?.(sender.name, `SENT ${call.delivery.idempotencyKey}, attempt ${call.delivery.attempt}`);
      runtime.oracle.sawDelivery(call);
      target.deliveries.push({ ...call.delivery, sentAt: clock.now });
      const answer = target.onStart(call.delivery, call) ?? {};
      const { report = { status: "completed" }, status: httpStatus = 200 } = answer;
      exchangeOn(clock)(answer, call.timeoutMs, (failure) => sender.resume(() => end({ failure, report, httpStatus })));
    });
    const result = await ended;
    sender.pendingCalls -= 1;
    await read?.();
    return result;
  };
}

/** Gives `then` the target's answer when it comes: null for a 2xx, and otherwise the exchange that failed. */
function exchangeOn(clock) {
  return ({ status = 200, afterMs = 0, retryAfter = null }, timeoutMs, then) => {
    if (afterMs >= timeoutMs) return clock.after(timeoutMs, () => then(TIMED_OUT));
    const response = { kind: "response", status, text: "", cut: null, retryAfter };
    const failure = status === "unreachable" ? { kind: status, error: "The connection failed." } : response;
    return clock.after(afterMs, () => then(status < 300 ? null : failure));
  };
}
