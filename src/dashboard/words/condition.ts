import type { Run, RunSummary } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { explainRun, type Tone } from "./runs.ts";
import { DAY_MS, dueText, relativeText } from "./time.ts";

const GAP_TOLD_MS = 3 * DAY_MS;

export interface Condition {
  tone: Tone;
  headline: string;
  details: string[];
  /** The run that the sentence is about, where there is something to look into. */
  run?: RunSummary;
}

export function titleOf({ name, id }: Pick<Subscription, "name" | "id">): string {
  return name?.trim() || id;
}

export function isBudgetSpent({ budget, spend }: Subscription): boolean {
  if (!budget || !spend) return false;
  return (["runs", "tokens", "usd"] as const).some((unit) => spend[unit] >= (budget[unit] ?? Infinity));
}

/** Who paused it, and when. */
function pauseText({ pause }: Pick<Subscription, "pause">, now: number): string {
  if (!pause) return "Switched off in its definition";
  return `${pause.by === "belfry" ? "Paused itself" : `Paused by ${pause.by}`} ${relativeText(pause.at, now)}`;
}

/** A pause leaves no runs behind, so it is told of for as long as someone may wonder at the gap. */
function gapText({ lastResume }: Subscription, now: number): string[] {
  if (!lastResume || now - Date.parse(lastResume.at) > GAP_TOLD_MS) return [];
  const { pause, by, at } = lastResume;
  const why = pause?.reason ? ` (“${pause.reason}”)` : "";
  const resumed = `resumed by ${by} ${relativeText(at, now)}`;
  return [`${pauseText({ pause }, now)}${why}, and ${resumed}. Ticks in between were not run.`];
}

/** What someone on call needs to know first. `runs` are the latest, newest first. */
export function conditionOf(subscription: Subscription, runs: Run[], now: number): Condition {
  const { state, health, pause, spend, nextRunAt } = subscription;
  const next = [
    ...gapText(subscription, now),
    ...(nextRunAt ? [`The next tick is due ${dueText(nextRunAt, now)}.`] : []),
  ];
  const failure = health === "failing" ? failureOf(subscription, runs, now) : undefined;

  if (state === "paused") {
    const why = pause?.reason ? [`“${pause.reason}”`] : [];
    const details = [...why, ...(failure?.details ?? []), "Ticks that pass during a pause are not run or recorded."];
    return {
      tone: failure ? "bad" : "warning",
      headline: `${pauseText(subscription, now)}.`,
      details,
      run: failure?.run,
    };
  }
  if (failure) return { ...failure, details: [...failure.details, ...next] };
  if (spend && isBudgetSpent(subscription)) {
    const details = [`Ticks are skipped until it starts afresh ${dueText(spend.resetsAt, now)}.`];
    return { tone: "warning", headline: "The budget is spent.", details };
  }
  const held = runs.find(({ status }) => status === "waiting" || status === "interrupted");
  if (held) {
    const skips = subscription.overlap === "skip" && held.status === "waiting" ? ["Ticks are skipped meanwhile."] : [];
    const details = [explainRun(held, now), ...skips];
    return { tone: "warning", headline: `A run is ${held.status}.`, details, run: held };
  }
  if (subscription.activeRuns > 0) {
    const { activeRuns } = subscription;
    return {
      tone: "busy",
      headline: activeRuns > 1 ? `${activeRuns} runs are active.` : "A run is active.",
      details: next,
    };
  }
  const resting = restingCondition(subscription, now);
  if (state === "active") return { ...resting, details: [...resting.details, ...next] };
  return { ...resting, headline: "Finished: no ticks are left.", details: [resting.headline, ...resting.details] };
}

function failureOf({ recent, lastFailure }: Subscription, runs: Run[], now: number): Condition {
  const stalled = runs.find(({ nextAttemptAt }) => nextAttemptAt);
  if (stalled) {
    const headline = "Failing: a run is not getting through.";
    return { tone: "bad", headline, details: [explainRun(stalled, now)], run: stalled };
  }
  const run = lastFailure ?? undefined;
  const inRow = recent.length - 1 - recent.findLastIndex((status) => status !== "failed");
  const when = run?.finishedAt ? ` ${relativeText(run.finishedAt, now)}` : "";
  const what = inRow > 1 ? `the last ${inRow} runs failed` : `${inRow ? "the last" : "a"} run failed${when}`;
  return { tone: "bad", headline: `Failing: ${what}.`, details: run ? [explainRun(run, now)] : [], run };
}

function restingCondition({ lastRun: run }: Subscription, now: number): Condition {
  if (!run) return { tone: "neutral", headline: "It has not run yet.", details: [] };
  const when = relativeText(run.finishedAt ?? run.scheduledAt, now);
  if (run.status === "completed") return { tone: "good", headline: `The last run completed ${when}.`, details: [] };
  const details = [explainRun(run, now)];
  const headline = `The last ${run.firedAt ? "run" : "tick"} ${run.status === "failed" ? "" : "was "}${run.status} ${when}.`;
  const wasNeedless = run.status === "skipped" && (run.reason === "gate" || run.reason === "nothing_to_do");
  return wasNeedless ? { tone: "good", headline, details } : { tone: "warning", headline, details, run };
}
