import { Random } from "../random.ts";
import { NO_FAULTS, randomFaults } from "../runtime/faults.ts";
import { SECOND, World } from "../world.ts";
import { checkAftermath } from "./aftermath.ts";
import { BEATS } from "./definitions.ts";
import { operate } from "./operator.ts";
import { misbehave } from "./targets.ts";

/** Clock changes in Paris, New York and Lord Howe, and a midnight that ends a budget's day. Each storm spans one. */
const TURNING_POINTS = [
  "2027-03-28T01:00Z",
  "2027-10-31T01:00Z",
  "2027-03-14T07:00Z",
  "2027-11-07T06:00Z",
  "2027-04-03T15:00Z",
  "2027-10-02T15:30Z",
  "2028-03-01T00:00Z",
];
const SHORT_SEEDS = 2000;
const TRACE_LINES = 60;
const TRACE_WIDTH = 260;

/**
 * Runs the storm that a seed stands for: a few subscriptions, their targets, an operator and faults, and then calm.
 * Returns how often each kind of thing happened. On a violation, throws an error with the seed and a trace.
 */
export async function simulate(seed, traceLines = TRACE_LINES) {
  try {
    return await runStorm(seed, null);
  } catch (error) {
    // Tracing is slow, so it is left to a second run, which goes exactly as the first did.
    const lines = [];
    await runStorm(seed, (time, subject, text) => {
      if (!error.subject || subject === error.subject) lines.push(`${time} ${text}`.slice(0, TRACE_WIDTH));
    }).catch(() => {});
    const replay = `Replay it with: npm run simulate -- --seed ${seed}`;
    const message = [`Seed ${seed} failed at ${error.message}`, ...lines.slice(-traceLines), replay].join("\n");
    throw new Error(message, error.subject ? {} : { cause: error });
  }
}

export async function runStorm(seed, trace) {
  const random = new Random(-seed);
  const beatSeconds = random.pick(BEATS);
  // Some later seeds are long and mild, for what takes time to go wrong. The longest outlast the history.
  const isLong = seed > SHORT_SEEDS && seed % 5 === 0;
  const intensity = isLong ? 0.1 : 1;
  const lengthMs = (isLong ? random.int(2000, 6000) : random.int(40, 160)) * beatSeconds * SECOND;
  const world = new World(Date.parse(random.pick(TURNING_POINTS)) - random.int(0, lengthMs), seed);
  const { runtime } = world;
  runtime.trace = trace && ((subject, text) => trace(world.brief(world.now).padEnd(12), subject, text));

  const hasFaults = random.chance(0.9);
  runtime.faults = hasFaults ? randomFaults(random, intensity) : NO_FAULTS;
  runtime.oracle.expectsPunctuality = !hasFaults;
  const jobs = Array.from({ length: random.int(1, 4) }, () => world.job());
  const endsAt = world.now + lengthMs;
  const storm = { world, random, jobs, beatSeconds, intensity, hasFaults, endsAt, isOver: false };
  for (const job of jobs) {
    runtime.inbox.onAlert = misbehave(storm, job);
    operate(storm, job);
  }

  try {
    await world.until(storm.endsAt);
    storm.isOver = true;
    runtime.faults = NO_FAULTS;
    await checkAftermath(storm);
    return { ...runtime.tally, steps: runtime.clock.steps };
  } finally {
    runtime.close();
  }
}
