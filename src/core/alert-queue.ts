import type { Alert, AlertSummary, AlertType } from "../contract/messages.ts";
import { PAGES } from "../contract/pages.ts";
import { slackText } from "./alerts.ts";
import { backoffMs } from "./backoff.ts";
import { MINUTE, NEVER } from "./time.ts";

const ALERTS_PER_WINDOW = 5;
const FIRST_WINDOW_MS = MINUTE;
const LONGEST_WINDOW_MS = 30 * MINUTE;
const MOST_QUEUED = 10;
const MOST_EXAMPLES = 10;
const REMEMBERED_IDS = 200;
/** At 15 minutes apart, about a day. */
const MOST_TRIES = 120;

/** The alerts for one URL. A few in a window go out one by one; the rest become a summary at its end. */
export interface AlertQueue {
  url: string;
  seenIds: string[];
  window: { endsAt: number; lengthMs: number; sent: number };
  summary: AlertSummary | null;
  /** Sent in order, so that a recovery never overtakes its failure. */
  messages: (Alert | AlertSummary)[];
  tries: number;
  retryAt: number;
}

export function emptyAlertQueue(url: string): AlertQueue {
  const window = { endsAt: 0, lengthMs: FIRST_WINDOW_MS, sent: 0 };
  return { url, seenIds: [], window, summary: null, messages: [], tries: 0, retryAt: 0 };
}

export function withAlert(before: AlertQueue, alert: Alert, now: number): AlertQueue {
  if (before.seenIds.includes(alert.id)) return before;
  const queue = { ...withWindowClosed(before, now), seenIds: [...before.seenIds, alert.id].slice(-REMEMBERED_IDS) };
  const window =
    now < queue.window.endsAt ? queue.window : { endsAt: now + FIRST_WINDOW_MS, lengthMs: FIRST_WINDOW_MS, sent: 0 };
  if (window.sent >= ALERTS_PER_WINDOW || queue.summary || queue.messages.length >= MOST_QUEUED) {
    return { ...queue, window, summary: summaryWith(queue.summary, alert) };
  }
  return { ...queue, window: { ...window, sent: window.sent + 1 }, messages: [...queue.messages, alert] };
}

/** A window that ends in a summary is followed by a longer one, so a storm that goes on costs ever fewer messages. */
export function withWindowClosed(queue: AlertQueue, now: number): AlertQueue {
  if (!queue.summary || now < summaryAt(queue)) return queue;
  const lengthMs = Math.min(queue.window.lengthMs * 2, LONGEST_WINDOW_MS);
  const window = { endsAt: now + lengthMs, lengthMs, sent: ALERTS_PER_WINDOW };
  return { ...queue, window, summary: null, messages: [...queue.messages, queue.summary] };
}

export function afterSend(queue: AlertQueue, mayRetry: boolean, now: number): AlertQueue {
  const tries = queue.tries + 1;
  if (mayRetry && tries < MOST_TRIES) return { ...queue, tries, retryAt: now + backoffMs(tries, queue.url) };
  return { ...queue, messages: queue.messages.slice(1), tries: 0, retryAt: 0 };
}

export function alertQueueWakeAt(queue: AlertQueue): number {
  return Math.min(queue.messages.length > 0 ? queue.retryAt : NEVER, summaryAt(queue));
}

function summaryAt({ summary, messages, window }: AlertQueue): number {
  return summary && messages.length < MOST_QUEUED ? window.endsAt : NEVER;
}

const PHRASES: Record<AlertType, string> = {
  "subscription.failing": "failing",
  "subscription.recovered": "recovered",
  "subscription.missed": "missed ticks",
  "subscription.waiting": "held up by a waiting run",
  "subscription.paused": "paused",
  "subscription.budget_spent": "out of budget",
};

function summaryWith(summary: AlertSummary | null, alert: Alert): AlertSummary {
  const { type, agent, subscription } = alert;
  const count = (summary?.count ?? 0) + 1;
  const counts = { ...summary?.counts, [type]: (summary?.counts[type] ?? 0) + 1 };
  const examples = [...(summary?.examples ?? []), { type, agent, subscription }].slice(0, MOST_EXAMPLES);
  const totals = Object.entries(counts).map(([kind, total]) => `${total} ${PHRASES[kind as AlertType]}`);
  const names = examples.map((example) => `${example.agent}/${example.subscription}`);
  const headline = `${count} more ${count === 1 ? "alert" : "alerts"} (${totals.join(", ")})`;
  const link = new URL(PAGES.list, alert.link).href;
  const text = slackText(`Belfry (${alert.channel}): ${headline}, among them ${names.join(", ")}.`, link);
  return {
    ...(summary ?? { ...alert, runId: null }),
    type: "summary",
    at: alert.at,
    count,
    counts,
    examples,
    link,
    text,
  };
}
