import { expect, test } from "vitest";
import { OVERLAP_POLICIES } from "../../src/contract/definition.ts";
import { ACTIVE_STATUSES, RUN_CAUSES } from "../../src/contract/run.ts";
import { MINUTE } from "../../src/core/time.ts";
import { NOON, subscriptionAtNoon } from "./subscription.ts";

const ONE_O_CLOCK = NOON + 60 * MINUTE;
const ELEVEN = new Date(NOON - 60 * MINUTE).toISOString();

const ARRIVALS = {
  schedule: (subscription) => subscription.at(ONE_O_CLOCK, { type: "wake" }),
  "catch-up": (subscription) => subscription.at(ONE_O_CLOCK + 30 * MINUTE, { type: "wake" }),
  manual: (subscription) => subscription.at(NOON + MINUTE, { type: "trigger", request: {}, minGapMs: 0 }),
  retry: (subscription) => {
    subscription.at(NOON + MINUTE, { type: "retry", of: { run: { scheduledAt: ELEVEN }, payload: null }, minGapMs: 0 });
  },
  backfill: (subscription) =>
    subscription.at(NOON + MINUTE, { type: "backfill", request: { from: ELEVEN, to: ELEVEN } }),
};

/** What the design says becomes of the new run. */
function expectedStatus(policy, activeStatus, cause) {
  if (policy === "allow") return "running";
  // A backfill is never skipped and replaces nothing. Its run is not made until it has the turn.
  if (cause === "backfill") return undefined;
  if (policy === "replace") return "running";
  return policy === "skip" || (policy === "queue-one" && activeStatus === "queued") ? "skipped" : "queued";
}

const matrix = OVERLAP_POLICIES.flatMap((policy) =>
  ACTIVE_STATUSES.flatMap((status) =>
    RUN_CAUSES.map((cause) => [policy, status, cause, expectedStatus(policy, status, cause)]),
  ),
);

test.for(matrix)("under %s, with a run %s, a new %s run is %s", ([overlap, status, cause, expected]) => {
  const subscription = subscriptionAtNoon({ overlap });
  const first = subscription.open(status);
  ARRIVALS[cause](subscription);

  const newcomer = () => subscription.runs().find(({ id }) => id !== first);
  expect(newcomer()?.status).toBe(expected);
  const isReplaced = overlap === "replace" && cause !== "backfill";
  expect(subscription.runs().find(({ id }) => id === first).status).toBe(isReplaced ? "cancelled" : status);

  if (!isReplaced) subscription.at(subscription.now, { type: "report", runId: first, report: { status: "completed" } });
  expect(newcomer()).toMatchObject({ cause, status: expected === "skipped" ? "skipped" : "running" });
});
