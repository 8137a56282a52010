import type { Target } from "../contract/definition.ts";
import { LIMITS } from "../contract/limits.ts";
import type { Delivery } from "../contract/messages.ts";
import { sameOrigin } from "../contract/urls.ts";
import type { Call, FollowCall, GateCall, StartCall } from "./effects.ts";
import type { ActiveRun } from "./model.ts";
import type { Step } from "./step.ts";
import { isOnTime, isScheduled } from "./ticks.ts";
import { iso, SECOND } from "./time.ts";

export function startCall(step: Step, run: ActiveRun, attempt: number): StartCall {
  const { definition, state, deployment } = step;
  return {
    ...callTo(step, run, definition.target),
    delivery: deliveryOf(step, run, "run.due", attempt),
    timeoutMs: Math.min(definition.timeoutSeconds ?? Infinity, LIMITS.requestSeconds) * SECOND,
    uncertainSince: run.uncertainSince,
    callback: { origin: deployment.publicUrl ?? state.origin, bornAt: state.bornAt },
  };
}

export function gateCall(step: Step, run: ActiveRun, url: string): GateCall {
  return { ...callTo(step, run, { type: "webhook", url }), delivery: deliveryOf(step, run, "run.gate", 1) };
}

export function followCall(step: Step, run: ActiveRun, sentTo: Omit<Target, "headers">): FollowCall {
  return { ...callTo(step, run, sentTo), statusUrl: run.statusUrl, cancelUrl: run.cancelUrl };
}

/** Stored headers go only to the origin that they were stored for. */
function callTo({ definition, state }: Step, run: ActiveRun, to: Omit<Target, "headers">): Call {
  const { url, headers } = definition.target;
  const target = { ...to, headers: to.url === url || sameOrigin(to.url, url) ? headers : {} };
  return { agent: state.agent, subscription: state.id, runId: run.id, target };
}

function deliveryOf(step: Step, run: ActiveRun, type: Delivery["type"], attempt: number): Delivery {
  const { definition, state, now } = step;
  const scheduledAt = iso(run.scheduledAt);
  return {
    type,
    runId: run.id,
    attempt,
    channel: step.deployment.channel,
    agent: state.agent,
    trigger: state.id,
    idempotencyKey: run.idempotencyKey,
    concurrencyKey: definition.concurrencyKey ?? (definition.overlap === "allow" ? null : state.id),
    schedule: {
      cron: definition.cron,
      timezone: definition.timezone,
      objective: definition.objective,
      scheduledAt,
      firedAt: iso(run.firedAt ?? now),
      catchup: isScheduled(run) ? !isOnTime(step, run.scheduledAt, run.dueAt, now) : run.cause === "backfill",
      manual: !isScheduled(run),
    },
    payload: run.payload ?? definition.payload ?? { scheduledAt },
    timeoutSeconds: definition.timeoutSeconds,
    previous: state.previous,
  };
}
