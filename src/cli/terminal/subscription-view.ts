import type { BrokenSubscription, Declared, Rejected } from "../../contract/api.ts";
import { shorten } from "../../contract/json.ts";
import type { Pause, Subscription, SubscriptionName } from "../../contract/subscription.ts";
import { say, warn } from "./output.ts";
import { statusCell, usageText } from "./run-view.ts";
import { type Cell, headings, sayFields, sayTable } from "./table.ts";
import { duration, localTime, localZone, when } from "./time.ts";

export function nameOf({ agent, id }: SubscriptionName): string {
  return `${agent}/${id}`;
}

export function saySubscriptions(subscriptions: Subscription[]): void {
  const rows = subscriptions.map((each) => [
    nameOf(each),
    each.cron === null ? shorten(each.summary, 48) : `${shorten(each.cron, 32)}  ${each.timezone}`,
    stateCell(each),
    healthCell(each),
    each.lastRun && statusCell(each.lastRun.status),
    each.nextRunAt && localTime(each.nextRunAt),
  ]);
  sayTable([headings("subscription", "schedule", "state", "health", "last run", "next run"), ...rows]);
  say(`\nTimes are in ${localZone()}.`, "dim");
}

export function saySubscription(subscription: Subscription): void {
  const { target, pause, catchUp, counters, lastRun, lastFailure, lastResume, budget, spend, pacing, backfill } =
    subscription;
  sayFields({
    Subscription: `${nameOf(subscription)}${subscription.source === "declared" ? " (declared)" : ""}`,
    Name: subscription.name,
    Description: subscription.description,
    Schedule: subscription.summary,
    Expression: subscription.cron && `${subscription.cron}  ${subscription.timezone}`,
    Starts: subscription.startAt && when(subscription.startAt),
    Ends: subscription.endAt && when(subscription.endAt),
    Excludes: subscription.exclude.join("; "),
    Jitter: subscription.jitterSeconds > 0 && `up to ${span(subscription.jitterSeconds)}`,
    Pacing: pacing && `${span(pacing.minSeconds)} to ${span(pacing.maxSeconds)}`,
    "Most runs": subscription.maxRuns,
    State: stateCell(subscription),
    Paused: pause && signedText(pause),
    "Last paused": !pause && lastResume?.pause && signedText(lastResume.pause),
    Resumed: !pause && lastResume && signedText(lastResume),
    Health: healthCell(subscription),
    "Next run": subscription.nextRunAt && `${when(subscription.nextRunAt)}, ${localZone()} time`,
    "Last run": lastRun && `${lastRun.status}, for ${when(lastRun.scheduledAt)}`,
    "Last error": lastFailure?.error && shorten(lastFailure.error, 200),
    Counters: Object.entries({ ...counters, active: subscription.activeRuns })
      .flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []))
      .join(", "),
    Backfill: backfill && `${backfill.remaining} ticks left, up to ${localTime(backfill.to)}`,
    Target: [target.type, target.url, target.assistantId].filter(Boolean).join(" "),
    Headers: Object.keys(target.headers).join(", "),
    Objective: subscription.objective,
    Payload: subscription.payload !== null && shorten(JSON.stringify(subscription.payload), 200),
    Gate: subscription.gate?.url,
    Budget: budget && `${amounts(budget)} a ${budget.per}`,
    Spent: spend && `${amounts(spend)}, until ${localTime(spend.resetsAt)}`,
    Overlap: subscription.overlap,
    Concurrency:
      subscription.concurrencyKey && `${subscription.concurrencyLimit} at a time of ${subscription.concurrencyKey}`,
    "Catch-up": `${catchUp.policy}, within ${span(catchUp.windowSeconds)}`,
    Timeout: subscription.timeoutSeconds === null ? "none" : span(subscription.timeoutSeconds),
    "Pauses after": subscription.pauseAfterFailures && `${subscription.pauseAfterFailures} failures in a row`,
    Notify: subscription.notify?.url,
  });
}

/** One line on where a change has left a subscription. */
export function sayState(subscription: Subscription): void {
  const { state, nextRunAt } = subscription;
  say(`${nameOf(subscription)} is ${state}.${nextRunAt ? ` Next run: ${when(nextRunAt)}.` : ""}`);
}

/** A pause leaves no runs behind, so a history tells of the latest one, if that reaches past `since`. */
export function sayGap({ pause, lastResume }: Subscription, since = ""): void {
  if (pause) {
    say(`\nPaused ${signedText(pause)}\nTicks during a pause are not run or listed.`, "yellow");
  } else if (lastResume?.pause && lastResume.at > since) {
    say(`\nPaused ${signedText(lastResume.pause)}\nResumed ${signedText(lastResume)}`, "yellow");
    const range = `--from ${lastResume.pause.at} --to ${lastResume.at}`;
    say(`Ticks in between were passed over. \`belfry backfill <agent/id> ${range}\` runs them.`, "yellow");
  }
}

export function sayDeclared({ created, updated, removed, unchanged, rejected }: Declared, dryRun = false): void {
  for (const id of created) say(`+ ${id}`, "green");
  for (const id of updated) say(`~ ${id}`, "yellow");
  for (const id of removed) say(`- ${id}`, "red");
  warnOfRejected(rejected);
  const counts = Object.entries({ created, updated, removed, unchanged, rejected }).flatMap(([change, { length }]) =>
    length > 0 ? `${length} ${change}` : [],
  );
  say(`${dryRun ? "Dry run, nothing was changed. Would be: " : ""}${counts.join(", ") || "No subscriptions"}.`);
}

export function warnOfRejected(rejected: Rejected[]): void {
  for (const entry of rejected) warn(`! ${nameOf(entry)} is rejected. ${entry.reason}`);
}

export function warnOfBroken(broken: BrokenSubscription): void {
  warn(`! ${nameOf(broken)} cannot be read. ${broken.error}`);
}

function stateCell({ state, pause, enabled }: Subscription): Cell {
  if (state === "paused") return { text: pause === null && !enabled ? "disabled" : state, color: "yellow" };
  return { text: state, color: state === "finished" ? "dim" : undefined };
}

function healthCell({ health }: Subscription): Cell {
  return { text: health, color: ({ ok: "green", failing: "red", unknown: "dim" } as const)[health] };
}

function amounts(amount: { runs?: number; tokens?: number; usd?: number }): string {
  return [amount.runs !== undefined && `${amount.runs} runs`, usageText(amount)].filter(Boolean).join(", ");
}

function span(seconds: number): string {
  return duration(seconds * 1000);
}

function signedText({ at, by, reason }: Pause): string {
  return `${when(at)} by ${by}${reason ? `: ${reason}` : ""}`;
}
