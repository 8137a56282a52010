import { type Definition, REDACTED, type Target } from "../contract/definition.ts";
import type { Subscription } from "../contract/subscription.ts";
import { originOf } from "../contract/urls.ts";
import { summarize } from "../schedule/summary.ts";
import { spendingAt } from "./budget.ts";
import type { Snapshot } from "./model.ts";
import { nextTick, stateOf, ticksLeftToBackfill } from "./ticks.ts";
import { iso, isoOrNull } from "./time.ts";

/** How much a caller sees of where runs go: `origins` only, whole `urls`, or header values too. */
export type Disclosure = "origins" | "urls" | "secrets";

export function viewOf(snapshot: Snapshot, disclosure: Disclosure, now: number): Subscription {
  const { definition, state, active } = snapshot;
  const { override, counters, backfill } = state;
  const spent = spendingAt(snapshot, now);
  const runs = counters.completed + counters.failed + counters.cancelled + counters.skipped + active.length;
  return {
    agent: state.agent,
    id: state.id,
    ...disclose(definition, disclosure),
    source: state.source,
    summary: summarize(definition),
    state: stateOf(snapshot),
    pause: override === "resumed" ? null : override,
    override: override === null || override === "resumed" ? override : "paused",
    lastResume: state.lastResume,
    health: state.health,
    nextRunAt: isoOrNull(nextTick(snapshot)),
    activeRuns: active.length,
    lastRun: state.lastRun,
    lastFailure: state.lastFailure,
    recent: [...state.recent],
    counters: { runs, ...counters },
    spend: spent && { runs: spent.runs, tokens: spent.tokens, usd: spent.usd, resetsAt: iso(spent.until) },
    backfill: backfill && {
      from: iso(backfill.from),
      to: iso(backfill.to),
      remaining: ticksLeftToBackfill(snapshot),
    },
    createdAt: iso(state.bornAt),
    redacted: disclosure === "origins",
  };
}

function disclose(definition: Definition, disclosure: Disclosure): Definition {
  const { target, notify, gate } = definition;
  return {
    ...definition,
    target: discloseTarget(target, disclosure),
    notify: notify && { url: discloseUrl(notify.url, disclosure) },
    gate: gate && { url: discloseUrl(gate.url, disclosure) },
  };
}

export function discloseTarget(target: Target, disclosure: Disclosure): Target {
  if (disclosure === "secrets") return target;
  const headers = Object.fromEntries(Object.keys(target.headers).map((name) => [name, REDACTED]));
  return { ...target, url: discloseUrl(target.url, disclosure), headers };
}

function discloseUrl(url: string, disclosure: Disclosure): string {
  return disclosure === "origins" ? originOf(url) : url;
}
