import { shorten } from "../contract/json.ts";
import type { AlertType } from "../contract/messages.ts";
import { PAGES } from "../contract/pages.ts";
import { queueErrand } from "./errands.ts";
import { digestOf } from "./hash.ts";
import type { ActiveRun } from "./model.ts";
import { statusOf } from "./run-view.ts";
import type { Step } from "./step.ts";
import { iso } from "./time.ts";

const SLACK_ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack reads `<…>` as a link or a mention, so a name or an error could otherwise ping a whole channel. */
export function slackText(text: string, link: string): string {
  const line = shorten(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), 600);
  return `${line} ${link}`.replace(/[&<>]/g, (character) => SLACK_ESCAPES[character] ?? character);
}

/** `predicate` continues a sentence that starts with the subscription's name. */
export function alert(step: Step, type: AlertType, runId: string | null, predicate: string): void {
  const { state, deployment } = step;
  const url = step.definition.notify?.url ?? deployment.notifyUrl;
  if (url === null) return;
  const { channel } = deployment;
  const { agent, id: subscription } = state;
  const id = `evt_${digestOf(channel, agent, subscription, state.bornAt, state.sequence)}`;
  const query = new URLSearchParams({ agent, id: subscription, ...(runId && { run: runId }) });
  const link = `${deployment.publicUrl ?? state.origin}${PAGES.subscription}?${query}`;
  const text = slackText(`Belfry (${channel}): ${agent}/${subscription} ${predicate}`, link);
  const event = { id, type, at: iso(step.now), channel, agent, subscription, runId, link, text };
  queueErrand(step, type, { type: "alert", url, alert: event });
}

/** A run is held up by these. If one of them waits for a person, that person should hear of it, once. */
export function alertWaiting(step: Step, blockers: ActiveRun[]): void {
  const waiting = blockers.find((run) => statusOf(run) === "waiting" && !run.waitReported);
  if (!waiting) return;
  waiting.waitReported = true;
  const predicate = `is held up: its run of ${iso(waiting.scheduledAt)} is waiting for an answer.`;
  alert(step, "subscription.waiting", waiting.id, predicate);
}

export function alertBudgetSpent(step: Step, run: ActiveRun): void {
  const { spend } = step.state;
  if (!spend || spend.reported) return;
  step.state.spend = { ...spend, reported: true };
  alert(
    step,
    "subscription.budget_spent",
    run.id,
    `has spent its budget. Ticks are skipped until ${iso(spend.until)}.`,
  );
}
