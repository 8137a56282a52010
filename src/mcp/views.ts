import { isRecord, shorten } from "../contract/json.ts";
import { RUN_REASONS, type Run, type RunSummary } from "../contract/run.ts";
import type { Subscription } from "../contract/subscription.ts";

// Replies stay in a model's context, so they leave out what is empty, and lists leave out what is bulky.

const EXCERPT_LENGTH = 200;

export function briefSubscription(subscription: Subscription): object {
  const { agent, id, name, summary, state, pause, health, nextRunAt, lastRun } = subscription;
  return withoutEmpty({ agent, id, name, summary, state, pause, health, nextRunAt, lastStatus: lastRun?.status });
}

export function fullSubscription(subscription: Subscription): object {
  const { lastRun, lastFailure, redacted, recent, payload, ...rest } = subscription;
  const outcomes = { lastRun: lastRun && outcomeOf(lastRun), lastFailure: lastFailure && outcomeOf(lastFailure) };
  return { ...withoutEmpty({ ...rest, ...outcomes, redacted: redacted || null }), payload: payload ?? undefined };
}

export function briefRun(run: Run): object {
  const json = JSON.stringify(run.result);
  const result =
    json.length > EXCERPT_LENGTH ? { resultExcerpt: shorten(json, EXCERPT_LENGTH) } : { result: run.result };
  return withoutEmpty({ ...outcomeOf(run), ...result });
}

export function fullRun({ agent, subscription, idempotencyKey, attempts, result, ...rest }: Run): object {
  const attemptErrors = [...new Set(attempts.flatMap(({ error }) => (error && error !== rest.error ? [error] : [])))];
  const facts = { ...rest, why: whyOf(rest), attempts: attempts.length, attemptErrors };
  return { ...withoutEmpty(facts), result: result ?? undefined };
}

function outcomeOf(run: RunSummary): object {
  const { id, cause, status, reason, scheduledAt, count, error } = run;
  const why = error ? shorten(error, EXCERPT_LENGTH) : whyOf(run);
  return withoutEmpty({ id, cause, status, reason, why, scheduledAt, count });
}

function whyOf({ reason }: RunSummary): string | null {
  return reason && RUN_REASONS[reason];
}

export function withoutEmpty(fields: object): object {
  const isEmpty = (value: unknown): boolean =>
    value == null || ((Array.isArray(value) || isRecord(value)) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}
