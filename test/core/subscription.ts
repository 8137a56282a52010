import { checkDefinition } from "../../src/contract/check-definition.ts";
import { decide } from "../../src/core/decide.ts";
import { register } from "../../src/core/define.ts";
import { viewOfRun } from "../../src/core/run-view.ts";

export const NOON = Date.parse("2027-01-04T12:00:00Z");

/** An hourly engine subscription, driven through the pure core alone. */
export function subscriptionAtNoon(fields = {}) {
  const target = { type: "engine", url: "https://engine.example.com/" };
  const { value: definition } = checkDefinition({ cron: "0 * * * *", target, timeoutSeconds: null, ...fields }, NOON);
  const deployment = { channel: "cron", notifyUrl: null, publicUrl: null };
  const circumstances = (now) => ({ now, deployment, past: { between: () => [] }, isCalling: () => true });
  const registration = {
    agent: "agent",
    id: "job",
    definition,
    source: "api",
    origin: "https://belfry.example.com",
    bornAt: NOON,
  };
  let snapshot = register(registration, circumstances(NOON));
  const finished = [];

  const subscription = {
    now: NOON,
    at(now, event) {
      const decided = decide(snapshot, event, circumstances(now));
      if (!decided.ok) throw new Error(decided.problem.detail);
      subscription.now = now;
      snapshot = decided.value.snapshot;
      finished.push(...decided.value.finished.map(({ run }) => run));
      return decided.value;
    },
    /** Triggers a run, and returns the call that starts it. */
    start() {
      const { effects } = subscription.at(subscription.now, { type: "trigger", request: {}, minGapMs: 0 });
      return effects.find(({ type }) => type === "start").call;
    },
    /** The id of a new run that its engine reports in this status. */
    open(status) {
      const { runId } = subscription.start();
      subscription.at(subscription.now, { type: "report", runId, report: { status } });
      return runId;
    },
    runs: () => [...finished, ...snapshot.active.map((run) => viewOfRun(snapshot.state, run))],
  };
  return subscription;
}
