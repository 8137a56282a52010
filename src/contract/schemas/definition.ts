import * as z from "zod";
import { CATCH_UP_POLICIES, DST_RULES, OVERLAP_POLICIES, TARGET_TYPES, type Target } from "../definition.ts";
import { isRecord, jsonBytes, nestsTooDeep } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { concurrencyKey, instant, label, listOf, payload, seconds, url } from "./values.ts";

/** Belfry or HTTP itself sets these. */
const RESERVED_HEADER =
  /^(webhook-(id|timestamp|signature)|idempotency-key|content-(type|length|encoding)|host|connection|transfer-encoding|upgrade|expect)$/i;

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,128}$/, "Must be a header name: letters, digits and dashes.")
  .refine((name) => !RESERVED_HEADER.test(name), "Belfry sets this header itself. Leave it out.");

const headerValue = z
  .string()
  .trim()
  .regex(/^[\t\x20-\x7e]*$/, "Must be printable ASCII on one line.");

const headers = z.preprocess(
  (value, context) => {
    const names = isRecord(value) ? Object.keys(value) : [];
    if (names.length > LIMITS.headers) context.addIssue(`Must have at most ${LIMITS.headers} headers.`);
    else if (nestsTooDeep(value) || jsonBytes(value) > LIMITS.headerBytes) {
      context.addIssue(`Must be at most ${LIMITS.headerBytes / 1024} KiB in all.`);
    } else if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
      context.addIssue("Names a header twice, in different letter case.");
    }
    return value;
  },
  z.record(headerName, headerValue),
);

export const target = z
  .strictObject({
    type: z.enum(TARGET_TYPES).nullish().describe("Default `webhook`."),
    url,
    headers: headers.nullish().describe("Sent with every request to the target. Values are write-only."),
    assistantId: label.min(1).nullish().describe("For `langgraph`: the graph's name or the assistant's id."),
  })
  .refine(({ type, assistantId }) => type !== "langgraph" || assistantId, {
    path: ["assistantId"],
    error: 'A langgraph target needs the name of its graph, such as "agent".',
  })
  .refine(({ type, assistantId }) => type === "langgraph" || !assistantId, {
    path: ["assistantId"],
    error: 'Only a target of type "langgraph" has one.',
  })
  .transform(
    ({ type, url, headers, assistantId }): Target => ({
      type: type ?? "webhook",
      url,
      headers: headers ?? {},
      ...(assistantId ? { assistantId } : {}),
    }),
  );

const expression = z.string().max(LIMITS.expressionLength);

export const timingFields = {
  cron: expression.nullish().describe("Five fields, or six with seconds first, such as `0 8 * * 1-5`."),
  everySeconds: seconds(1).nullish().describe("An interval, counted from `startAt`, else from registration."),
  at: instant.nullish().describe("One single tick: an ISO 8601 time with an offset."),
  timezone: label.nullish().describe("An IANA zone such as `Europe/Paris`. Default `UTC`."),
  dst: z.enum(DST_RULES).nullish().describe("What a clock change does to a local time. Default `once`."),
  startAt: instant.nullish().describe("No tick occurs before this time."),
  endAt: instant.nullish().describe("No tick occurs after this time."),
  exclude: listOf(expression, LIMITS.exclusions)
    .nullish()
    .describe("Cron expressions and local dates (`2027-12-25`) on which no tick occurs."),
};

const catchUpPolicy = z.enum(CATCH_UP_POLICIES);

const catchUp = z.strictObject({
  policy: catchUpPolicy.optional().describe("Default `run_once`."),
  windowSeconds: seconds(1, LIMITS.historyDays * 86_400)
    .optional()
    .describe("Nothing older is sent. Default 86400."),
  limit: z.int().min(1).max(LIMITS.catchUpTicks).optional().describe("How many ticks `all` keeps. Default 12."),
  graceSeconds: seconds(1).optional().describe("The newest tick is on time for this long. Default 600."),
});

const budget = z
  .strictObject({
    per: z.enum(["day", "month"]),
    runs: z.int().positive().optional(),
    tokens: z.int().positive().optional(),
    usd: z.number().positive().optional(),
  })
  .refine(({ runs, tokens, usd }) => runs || tokens || usd, 'Needs at least one of "runs", "tokens" and "usd".');

const pacing = z
  .strictObject({ minSeconds: seconds(1), maxSeconds: seconds(1) })
  .refine(({ minSeconds, maxSeconds }) => minSeconds <= maxSeconds, {
    path: ["maxSeconds"],
    error: 'Must not be less than "minSeconds".',
  });

const count = z.int().min(1);

/** In every field but `timeoutSeconds`, null means the default. */
export const definitionInput = z.strictObject({
  ...timingFields,
  target: target.describe("Where runs are sent."),
  payload: payload.optional().describe("Any JSON, sent with each run. Default `{ scheduledAt }`."),
  objective: label.nullish().describe("A free label, for routing several subscriptions into one pipeline."),
  name: label.nullish().describe("A name for people."),
  description: z.string().max(LIMITS.descriptionLength).nullish().describe("What the subscription is for."),
  enabled: z.boolean().nullish().describe("Whether ticks occur, unless a pause or resume overrides it. Default true."),
  overlap: z.enum(OVERLAP_POLICIES).nullish().describe("What a tick does while a run is active. Default `skip`."),
  concurrencyKey: concurrencyKey.nullish().describe("An agent's runs that share a key take turns."),
  concurrencyLimit: count.max(LIMITS.concurrency).nullish().describe("How many of those run at a time. Default 1."),
  catchUp: z
    .union([catchUpPolicy, catchUp])
    .nullish()
    .describe("What becomes of ticks that could not be sent on time. Default `run_once`."),
  retry: z
    .strictObject({ maxAttempts: count.max(LIMITS.maxAttempts).optional() })
    .nullish()
    .describe("How many 5xx answers end a run. Default 3."),
  timeoutSeconds: seconds(1)
    .nullish()
    .describe("Webhook: per attempt, default 300. Others: from acceptance, default 3600, null for none."),
  waitingTimeoutSeconds: seconds(1).nullish().describe("How long a run may be `waiting`. Default: without end."),
  notify: z.strictObject({ url }).nullish().describe("Where alerts go. Default: the var `NOTIFY_URL`."),
  jitterSeconds: seconds(0).nullish().describe("Delays each send by up to this long, never past the next tick."),
  maxRuns: count.nullish().describe("The subscription finishes after this many scheduled runs."),
  pauseAfterFailures: count.nullish().describe("The subscription pauses itself after this many failures in a row."),
  gate: z.strictObject({ url }).nullish().describe("Asked before each scheduled run whether it is worth starting."),
  budget: budget.nullish().describe("Ticks are skipped once this much is spent in a local day or month."),
  pacing: pacing.nullish().describe("Lets a completed run's `nextRunAt` pick the next tick, within these bounds."),
});
