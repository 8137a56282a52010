import * as z from "zod";
import { CATCH_UP_POLICIES, DST_RULES, OVERLAP_POLICIES, TARGET_TYPES } from "../definition.ts";
import { PROBLEMS, type Problem, type ProblemCode } from "../problems.ts";
import type { RouteName, Signatures } from "../routes.ts";
import { ATTEMPT_OUTCOMES, FINAL_STATUSES, RUN_CAUSES, RUN_REASONS, RUN_STATUSES, type RunReason } from "../run.ts";
import { HEALTHS, SUBSCRIPTION_STATES } from "../subscription.ts";

const text = z.string();
const count = z.int();
const time = z.iso.datetime();
const ids = z.array(text);
const nextCursor = text.nullable();
const address = z.object({ url: text }).nullable();
const name = { agent: text, id: text };

const target = z.object({
  type: z.enum(TARGET_TYPES),
  url: text,
  headers: z.record(text, text),
  assistantId: text.optional(),
});

const runSummary = z.object({
  id: text,
  cause: z.enum(RUN_CAUSES),
  status: z.enum(RUN_STATUSES),
  reason: z.enum(Object.keys(RUN_REASONS) as RunReason[]).nullable(),
  scheduledAt: time,
  firedAt: time.nullable(),
  finishedAt: time.nullable(),
  durationMs: count.nullable(),
  error: text.nullable(),
  count: count.optional(),
  lastScheduledAt: time.optional(),
});

const attempt = z.object({
  number: count,
  startedAt: time,
  finishedAt: time.nullable(),
  outcome: z.enum(ATTEMPT_OUTCOMES).nullable(),
  httpStatus: count.nullable(),
  error: text.nullable(),
});

const run = runSummary
  .extend({
    agent: text,
    subscription: text,
    idempotencyKey: text,
    attempts: z.array(attempt),
    nextAttemptAt: time.nullable(),
    result: z.unknown(),
    logs: z.array(text),
    usage: z.object({ tokens: z.number().optional(), usd: z.number().optional() }).nullable(),
  })
  .meta({ id: "Run" });

const pause = z.object({ at: time, by: text, reason: text.nullable() });

const subscription = z
  .object({
    ...name,
    cron: text.nullable(),
    everySeconds: count.nullable(),
    at: time.nullable(),
    timezone: text,
    dst: z.enum(DST_RULES),
    startAt: time.nullable(),
    endAt: time.nullable(),
    exclude: z.array(text),
    target,
    payload: z.unknown(),
    objective: text.nullable(),
    name: text.nullable(),
    description: text.nullable(),
    enabled: z.boolean(),
    overlap: z.enum(OVERLAP_POLICIES),
    concurrencyKey: text.nullable(),
    concurrencyLimit: count,
    catchUp: z.object({ policy: z.enum(CATCH_UP_POLICIES), windowSeconds: count, limit: count, graceSeconds: count }),
    retry: z.object({ maxAttempts: count }),
    timeoutSeconds: count.nullable(),
    waitingTimeoutSeconds: count.nullable(),
    notify: address,
    jitterSeconds: count,
    maxRuns: count.nullable(),
    pauseAfterFailures: count.nullable(),
    gate: address,
    budget: z
      .object({
        per: z.enum(["day", "month"]),
        runs: count.optional(),
        tokens: count.optional(),
        usd: z.number().optional(),
      })
      .nullable(),
    pacing: z.object({ minSeconds: count, maxSeconds: count }).nullable(),
    source: z.enum(["api", "declared"]),
    summary: text,
    state: z.enum(SUBSCRIPTION_STATES),
    pause: pause.nullable(),
    lastResume: pause.extend({ pause: pause.nullable() }).nullable(),
    override: z.enum(["paused", "resumed"]).nullable(),
    health: z.enum(HEALTHS),
    nextRunAt: time.nullable(),
    activeRuns: count,
    lastRun: runSummary.nullable(),
    lastFailure: runSummary.nullable(),
    recent: z.array(z.enum(FINAL_STATUSES)),
    counters: z.record(z.enum(["runs", ...FINAL_STATUSES]), count),
    spend: z.object({ runs: count, tokens: z.number(), usd: z.number(), resetsAt: time }).nullable(),
    backfill: z.object({ from: time, to: time, remaining: count }).nullable(),
    createdAt: time,
    redacted: z.boolean(),
  })
  .meta({ id: "Subscription" });

const rejected = z.array(z.object({ ...name, schedule: text.nullable(), reason: text }));
const tally = { subscriptions: count, paused: count, failing: count, rejected };
const agent = z.object({ agent: text, ...tally }).meta({ id: "Agent" });
const agentChange = z.object({ ids, nextCursor });
const triggered = z.object({ run, deduplicated: z.boolean() });
const caller = z.object({
  name: text,
  access: z.enum(["read", "write", "admin"]),
  agent: text.nullable(),
  target: target.nullable(),
  minIntervalSeconds: count.nullable(),
});
const key = caller.extend({ id: text, access: z.enum(["read", "write"]), createdAt: time });

export const problem: z.ZodType<Problem> = z
  .object({
    type: text,
    title: text,
    status: count,
    code: z.enum(Object.keys(PROBLEMS) as ProblemCode[]),
    detail: text,
    errors: z.array(z.object({ field: text, message: text })),
  })
  .meta({ id: "Problem" });

/** For the OpenAPI document. The compiler holds each schema to the type that its route returns. */
export const REPLIES: { [Name in RouteName]: z.ZodType<Signatures[Name]["reply"]> } = {
  health: z.object({ status: z.literal("ok"), channel: text }),
  openapi: z.looseObject({}),
  overview: z.object({ channel: text, caller, ...tally }),
  preview: z.object({
    summary: text,
    timezone: text,
    next: z.array(time),
    notes: z.array(z.object({ at: time, note: text })),
  }),
  listSubscriptions: z.object({
    subscriptions: z.array(subscription),
    broken: z.array(z.object({ ...name, error: text })),
    nextCursor,
  }),
  createSubscription: subscription,
  putSubscription: subscription,
  getSubscription: subscription,
  patchSubscription: subscription,
  deleteSubscription: z.undefined(),
  pause: subscription,
  resume: subscription,
  reset: subscription,
  trigger: triggered,
  backfill: z.object({ from: time, to: time, ticks: count }),
  stopBackfill: z.undefined(),
  listRuns: z.object({ runs: z.array(run), nextCursor }),
  getRun: run,
  report: run,
  cancelRun: run,
  retryRun: triggered,
  listAgents: z.object({ agents: z.array(agent), nextCursor }),
  declare: z.object({ created: ids, updated: ids, unchanged: ids, removed: ids, rejected }),
  getAgent: agent,
  deleteAgent: agentChange,
  pauseAgent: agentChange,
  resumeAgent: agentChange,
  signingSecret: z.object({ secret: text }),
  createKey: key.extend({ key: text }),
  listKeys: z.object({ keys: z.array(key), nextCursor }),
  deleteKey: z.undefined(),
};
