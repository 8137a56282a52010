import type { Caller } from "../../contract/api.ts";
import { DEFAULT_CATCH_UP, defaultId } from "../../contract/definition.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { secondsText } from "../words/time.ts";
import { knownZone, wallText } from "../words/zones.ts";
import { FIRST_PLAN, type Plan, planOf } from "./plan.ts";

/** How each field's text is read. They are named by their paths in the API, as the server's errors name them. */
export const FIELDS = {
  agent: "text",
  id: "text",
  name: "text",
  description: "text",
  objective: "text",
  payload: "json",
  "target.type": "text",
  "target.url": "text",
  "target.assistantId": "text",
  timezone: "text",
  dst: "text",
  startAt: "time",
  endAt: "time",
  exclude: "lines",
  maxRuns: "number",
  jitterSeconds: "seconds",
  overlap: "text",
  concurrencyKey: "text",
  concurrencyLimit: "number",
  "catchUp.policy": "text",
  "catchUp.windowSeconds": "seconds",
  "catchUp.limit": "number",
  "catchUp.graceSeconds": "seconds",
  "retry.maxAttempts": "number",
  timeoutSeconds: "seconds",
  waitingTimeoutSeconds: "seconds",
  pauseAfterFailures: "number",
  "notify.url": "text",
  "gate.url": "text",
  "budget.per": "text",
  "budget.runs": "number",
  "budget.tokens": "number",
  "budget.usd": "number",
  "pacing.minSeconds": "seconds",
  "pacing.maxSeconds": "seconds",
} as const;

export type FieldName = keyof typeof FIELDS;

export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** Written in the timeout's field, where an empty one means the default. */
export const NO_TIMEOUT = "none";

/** What the editor holds: text, as it was typed. */
export interface Form extends Record<FieldName, string> {
  plan: Plan;
  headers: [name: string, value: string][];
}

const CHOICES = {
  "target.type": "webhook",
  timezone: "UTC",
  dst: "once",
  overlap: "skip",
  "catchUp.policy": DEFAULT_CATCH_UP.policy,
  "budget.per": "day",
};

export function blankForm({ agent, target }: Pick<Caller, "agent" | "target">): Form {
  return { ...textsOf({ agent, target }, "UTC"), plan: FIRST_PLAN, headers: Object.entries(target?.headers ?? {}) };
}

export function formOf(subscription: Subscription): Form {
  const { target, timeoutSeconds } = subscription;
  const timezone = knownZone(subscription.timezone);
  return {
    ...textsOf(subscription, timezone),
    ...(timeoutSeconds === null && { timeoutSeconds: NO_TIMEOUT }),
    ...(subscription.jitterSeconds === 0 && { jitterSeconds: "" }),
    plan: planOf(subscription, timezone),
    headers: Object.entries(target.headers),
  };
}

function textsOf(source: object, zone: string): Record<FieldName, string> {
  const texts = FIELD_NAMES.map((name) => {
    const value = valueAt(source, name);
    return [name, value === null ? (Reflect.get(CHOICES, name) ?? "") : textOf(FIELDS[name], value, zone)];
  });
  return Object.fromEntries(texts);
}

export function valueAt(source: object | undefined, name: FieldName): unknown {
  return name.split(".").reduce<unknown>((parent, key) => Reflect.get(Object(parent), key), source) ?? null;
}

function textOf(kind: (typeof FIELDS)[FieldName], value: unknown, zone: string): string {
  switch (kind) {
    case "json":
      return JSON.stringify(value, null, 2);
    case "lines":
      return (value as string[]).join("\n");
    case "seconds":
      return secondsText(value as number);
    case "time":
      return wallText(value as string, zone);
    default:
      return String(value);
  }
}

/** The id of a new subscription that is given none: from its name, or else as the API would choose. */
export function suggestedId({ name, plan }: Form): string {
  const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.join("-")].slice(0, LIMITS.idLength).join("");
  return slug || (plan.cron.trim() && defaultId(plan.cron));
}
