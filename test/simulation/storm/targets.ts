import { TARGET_URL } from "../job.ts";
import { SECOND } from "../runtime/clock.ts";

const TROUBLES = [
  [6, "unreachable"],
  [4, 503],
  [2, 502],
  [2, 429],
  [6, 500],
  [1, 504],
  [1, 400],
  [1, 302],
  [0.2, 410],
];

/** Makes a job's target slow, flaky and dishonest, for as long as the storm lasts. */
export function misbehave(storm, job) {
  const { world, random, beatSeconds } = storm;
  const { clock } = world.runtime;
  const beatMs = beatSeconds * SECOND;
  const troubleRate = random.pick([0, 0.05, 0.3]) * storm.intensity;
  const slowRate = random.pick([0, 0.1, 0.6]) * storm.intensity;
  /** The latest report of each run that the engine has accepted. */
  const reports = new Map();

  /** How the transport fares, whatever the answer says. */
  function luck() {
    if (storm.isOver) return {};
    if (world.now < job.downUntil) return { status: random.pick(["unreachable", 503]) };
    const afterMs = random.chance(slowRate) ? random.int(0, 3 * beatMs) : random.span(100);
    if (!random.chance(troubleRate)) return { afterMs };
    if (random.chance(0.1)) return { afterMs: Infinity };
    const retryAfter = random.chance(0.2) ? String(random.int(1, 3 * beatSeconds)) : null;
    return { status: random.weighted(TROUBLES), afterMs, retryAfter };
  }

  function finalReport() {
    const status = random.pick(["completed", "completed", "completed", "completed", "failed", "skipped", "cancelled"]);
    const nextRunAt = random.chance(0.5) ? world.iso(world.now + random.int(-beatMs, 10 * beatMs)) : undefined;
    return { status, nextRunAt, result: { nextRunAt }, usage: { tokens: random.int(0, 3) } };
  }

  function activeReport() {
    return {
      status: random.pick(["running", "running", "waiting", "queued", "interrupted"]),
      executor: random.chance(0.05) ? "replica" : "engine",
      cancelUrl: `${TARGET_URL}/cancel`,
      ...(random.chance(0.3) && { statusUrl: `${TARGET_URL}/status` }),
      ...(random.chance(0.01) && { statusUrl: "https://elsewhere.example.com/" }),
      ...(random.chance(0.2) && { leaseSeconds: random.int(1, 4) * beatSeconds }),
    };
  }

  /** Reports come in any order, once or twice, and may stop short of the end. */
  function work({ runId, callback: { bornAt } }) {
    const progress = Array.from({ length: random.int(0, 2) }, activeReport);
    for (const report of random.chance(0.08) ? progress : [...progress, finalReport()]) {
      const post = () => job.stub.report(runId, report, { bornAt }).catch(() => {});
      clock.after(random.chance(slowRate) ? random.int(0, 6 * beatMs) : random.span(beatMs), () => {
        reports.set(runId, report);
        post();
        if (random.chance(0.15)) clock.after(random.span(3 * beatMs), post);
      });
    }
  }

  Object.assign(job.target, {
    onStart(_delivery, call) {
      const answer = luck();
      if (call.target.type === "webhook" || storm.isOver) return answer;
      if (random.chance(0.3)) return { ...answer, report: finalReport() };
      // An engine may take a run on and still answer with an error.
      if (!reports.has(call.runId) && (!answer.status || random.chance(0.3))) {
        reports.set(call.runId, activeReport());
        work(call);
      }
      return { ...answer, report: reports.get(call.runId) };
    },
    onGate: () => ({ ...luck(), fire: random.chance(0.7) }),
    onPoll: (runId) => (random.chance(0.03) ? { status: 404 } : { ...luck(), report: reports.get(runId) }),
    onCancel: luck,
  });
  return luck;
}
