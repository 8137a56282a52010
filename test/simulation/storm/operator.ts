import { ADMIN } from "../job.ts";
import { SECOND } from "../runtime/clock.ts";
import { randomDefinition, randomPatch } from "./definitions.ts";

const steer = (type) => (_storm, job) => job.stub.steer({ type, by: "admin", reason: null }, ADMIN);
const register = (storm, job) => job.stub.define(job.request(randomDefinition(storm)));

/** What people, and fate, do to a subscription. Each takes the storm, the job, and its ledger if it exists. */
const ACTIONS = [
  [12, (storm, job) => job.stub.define(job.request(randomPatch(storm), true))],
  [3, register],
  [3, (_storm, job, ledger) => job.stub.define(job.request(ledger.stored.definition))],
  [3, steer("pause")],
  [2, steer("resume")],
  [1, steer("reset")],
  [0.3, steer("stop-backfill")],
  [1, (_storm, job) => job.stub.remove(job.name, ADMIN)],
  [1.5, (storm, job) => Promise.all([job.stub.remove(job.name, ADMIN), register(storm, job)])],
  [4, ({ random }, job) => job.stub.trigger({}, ADMIN, `key-${random.int(1, 20)}`)],
  [4, triggerATick],
  [2, (storm, job, ledger) => job.stub.retry(someRun(storm, [...ledger.entries.keys()].slice(-10)), ADMIN)],
  [
    2,
    (storm, job, { stored }) =>
      job.stub.cancel(
        someRun(
          storm,
          stored.active.map(({ id }) => id),
        ),
        ADMIN,
      ),
  ],
  [2, backfill],
  [3, (_storm, job) => Promise.all([job.stub.get("urls"), job.stub.listRuns({ limit: 3 })])],
  [2, takeTargetDown],
  [2, (storm, job) => storm.hasFaults && job.object.crash()],
  [1, takeBelfryDown],
];

function someRun({ random }, ids) {
  return random.pick(ids) ?? "run_unknown";
}

function triggerATick({ world, random }, job, { ticks }) {
  const tick = random.pick([ticks.upcoming, ticks.upcoming, ticks.newest]) || world.now;
  return job.stub.trigger({ scheduledAt: world.iso(tick) }, ADMIN);
}

function backfill({ world, random, beatSeconds }, job) {
  const from = world.now - random.int(1, 30) * beatSeconds * SECOND;
  const to = from + random.int(1, 15) * beatSeconds * SECOND;
  return job.stub.backfill({ from: world.iso(from), to: world.iso(to) }, ADMIN);
}

function takeTargetDown({ world, random, beatSeconds }, job) {
  job.downUntil = world.now + random.int(1, 15) * beatSeconds * SECOND;
}

function takeBelfryDown({ world, random, beatSeconds, hasFaults }) {
  if (hasFaults) world.runtime.goDown(world.now + random.pick([0, random.span(20)]) * beatSeconds * SECOND);
}

/** Acts on one job until the storm ends: at any instant, and most often on or just around a tick's. */
export function operate(storm, job) {
  const { world, random, beatSeconds, endsAt } = storm;
  const { clock, oracle } = world.runtime;
  const beatsApart = random.pick([2, 8, 30]) / storm.intensity;

  function act() {
    const ledger = oracle.ledgerOf(job.name);
    // Without this, most of a storm would pass with nothing to tick.
    const revive = ledger?.stored.isPaused ? steer("resume") : register;
    const isDormant = !ledger || (ledger.upcomingTick === null && random.chance(0.5));
    const action = isDormant ? revive : random.weighted(ACTIONS);
    Promise.allSettled([action(storm, job, ledger)]);
    world.runtime.note("actions");

    const later =
      world.now + random.span(100) + (random.chance(0.2) ? 0 : random.int(0, 2 * beatsApart * beatSeconds * SECOND));
    const tick = random.chance(0.6) && ledger?.ticks.next(later);
    const time = tick && tick < endsAt ? tick + random.pick([0, -1, -1, -1, 1]) * random.span(3 * SECOND) : later;
    if (time < endsAt) clock.at(time, act);
  }
  clock.after(0, act);
}
