import type { BackfillRequest } from "../../contract/api.ts";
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
  /** The past pause that the details tell of. */
  gap?: BackfillRequest;
}

export function titleOf({ name, id }: Pick<Subscription, "name" | "id">): string {
  return name?.trim() || id;
}

export function isBudgetSpent({ budget, spend }: Subscription): boolean {
  if (!budget || !spend) return false;
  return (["runs", "tokens", "usd"] as const).some((unit) => spend[unit] >= (budget[unit] ?? Infinity));
}

/** Why it is failing, in a line. While its target is down, no run need have ended yet. */
export function failureText({ lastFailure }: Subscription, now: number): string {
  return lastFailure ? explainRun(lastFailure, now) : "A run did not get through.";
}

/** Who paused it, and when. */
function pauseText({ pause }: Pick<Subscription, "pause">, now: number): string {
  if (!pause) return "Switched off in its definition";
  return `${pause.by === "belfry" ? "Paused itself" : `Paused by ${pause.by}`} ${relativeText(pause.at, now)}`;
}

/** Adds the next tick, and a past pause. That leaves no runs, so it is told of while someone may wonder at the gap. */
function withTicks(condition: Condition, { lastResume, nextRunAt }: Subscription, now: number): Condition {
  const next = nextRunAt ? [`The next tick is due ${dueText(nextRunAt, now)}.`] : [];
  if (!lastResume || now - Date.parse(lastResume.at) > GAP_TOLD_MS) {
    return { ...condition, details: [...condition.details, ...next] };
  }
  const { pause, by, at } = lastResume;
  const why = pause?.reason ? ` (“${pause.reason}”)` : "";
  const resumed = `resumed by ${by} ${relativeText(at, now)}`;
  const told = `${pauseText({ pause }, now)}${why}, and ${resumed}. Ticks in between were passed over.`;
  const gap = pause ? { from: pause.at, to: at } : undefined;
  return { ...condition, details: [...condition.details, told, ...next], gap };
}

/** What someone on call needs to know first. `runs` are the latest, newest first. */
export function conditionOf(subscription: Subscription, runs: Run[], now: number): Condition {
  const { state, health, pause, spend } = subscription;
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
  if (failure) return withTicks(failure, subscription, now);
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
    const headline = activeRuns > 1 ? `${activeRuns} runs are active.` : "A run is active.";
    return withTicks({ tone: "busy", headline, details: [] }, subscription, now);
  }
  const resting = restingCondition(latestOutcome(subscription, runs), now);
  if (state === "active") return withTicks(resting, subscription, now);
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

/** A run that made a later tick be skipped ends last, and must not hide that tick. */
function latestOutcome({ lastRun }: Subscription, [newest]: Run[]): RunSummary | null {
  return lastRun && newest?.reason === "overlap" && newest.scheduledAt > lastRun.scheduledAt ? newest : lastRun;
}

function restingCondition(run: RunSummary | null, now: number): Condition {
  if (!run) return { tone: "neutral", headline: "It has not run yet.", details: [] };
  const when = relativeText(run.finishedAt ?? run.scheduledAt, now);
  if (run.status === "completed") return { tone: "good", headline: `The last run completed ${when}.`, details: [] };
  const details = [explainRun(run, now)];
  const headline = `The last ${run.firedAt ? "run" : "tick"} ${run.status === "failed" ? "" : "was "}${run.status} ${when}.`;
  const wasNeedless = run.status === "skipped" && (run.reason === "gate" || run.reason === "nothing_to_do");
  return wasNeedless ? { tone: "good", headline, details } : { tone: "warning", headline, details, run };
}
