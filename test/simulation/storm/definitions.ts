import { CATCH_UP_POLICIES, OVERLAP_POLICIES } from "../../../src/contract/definition.ts";
import { TARGET_URL } from "../job.ts";
import { SECOND } from "../runtime/clock.ts";

const ZONES = ["UTC", "Europe/Paris", "America/New_York", "Australia/Lord_Howe"];

/** By the storm's beat in seconds: expressions that tick every few beats, and some that exclude part of those ticks. */
const EXPRESSIONS = {
  1: { crons: ["* * * * * *", "*/2 * * * * *", "0,1,2,30,45 * * * * *"], exclusions: ["10-25 * * * * *"] },
  10: { crons: ["*/10 * * * * *", "*/30 * * * * *", "* * * * *"], exclusions: ["*/3 * * * *"] },
  60: { crons: ["* * * * *", "*/2 * * * *", "*/3 0-3,22-23 * * *"], exclusions: ["10-25 * * * *"] },
  600: { crons: ["*/10 * * * *", "*/20 0-12 * * *", "0 * * * *", "30 1-3 * * *"], exclusions: ["* 3-5 * * *"] },
};

export const BEATS = Object.keys(EXPRESSIONS).map(Number);

/** For each setting, the chance that a definition has it and a way to choose it. Spans are scaled to the beat. */
function settingsOf({ world, random, beatSeconds, endsAt }) {
  const beats = (least, most) => random.int(least, most) * beatSeconds;
  const inBeats = (least, most) => world.iso(Math.floor(world.now / SECOND + beats(least, most)) * SECOND);
  const { crons, exclusions } = EXPRESSIONS[beatSeconds];
  const schedules = [
    [5, () => ({ cron: random.pick(crons) })],
    [4, () => ({ everySeconds: beats(1, 4) })],
    [1, () => ({ at: inBeats(-2, 10) })],
  ];
  const catchUp = () => ({
    policy: random.pick(CATCH_UP_POLICIES),
    windowSeconds: random.chance(0.5) ? 86_400 : beats(1, 30),
    graceSeconds: random.chance(0.3) ? 600 : Math.ceil(beats(1, 20) / 4),
    limit: random.pick([1, 3, 12, 100]),
  });
  return [
    [1, () => random.weighted(schedules)()],
    [1, () => ({ target: { type: random.pick(["webhook", "engine"]), url: TARGET_URL } })],
    // Ticks end with the storm, so that what it leaves behind has to drain without their help.
    [1, () => ({ endAt: world.iso(endsAt - (random.chance(0.2) ? beats(0, 40) * SECOND : 0)) })],
    [0.8, () => ({ overlap: random.pick(OVERLAP_POLICIES) })],
    [0.8, () => ({ catchUp: catchUp() })],
    [0.7, () => ({ timeoutSeconds: Math.min(beats(1, 10), 840) })],
    [0.05, () => ({ timeoutSeconds: null, target: { type: "engine", url: TARGET_URL } })],
    [0.5, () => ({ timezone: random.pick(ZONES), dst: random.pick(["once", "wall-clock"]) })],
    [0.35, () => ({ concurrencyKey: random.pick(["gpu", "gpu", "db", null]) })],
    [0.3, () => ({ concurrencyLimit: random.int(1, 3) })],
    [0.3, () => ({ waitingTimeoutSeconds: random.pick([null, beats(1, 10)]) })],
    [0.3, () => ({ retry: { maxAttempts: random.int(1, 5) } })],
    [0.25, () => ({ jitterSeconds: beats(0, 3) })],
    [0.2, () => ({ gate: random.pick([null, { url: `${TARGET_URL}/gate` }]) })],
    [0.2, () => ({ pacing: random.pick([null, { minSeconds: beats(1, 2), maxSeconds: beats(2, 8) }]) })],
    [0.15, () => ({ exclude: random.pick([[], exclusions]) })],
    [0.1, () => ({ startAt: random.pick([null, inBeats(-10, 10)]) })],
    [0.1, () => ({ maxRuns: random.pick([null, random.int(1, 30)]) })],
    [0.1, () => ({ pauseAfterFailures: random.int(1, 4) })],
    [0.1, () => ({ budget: { per: "day", [random.pick(["runs", "runs", "tokens"])]: random.int(1, 40) } })],
    [0.03, () => ({ enabled: random.chance(0.5) })],
  ];
}

export function randomDefinition(storm) {
  const chosen = settingsOf(storm).filter(([chance]) => storm.random.chance(chance));
  return Object.assign({}, ...chosen.map(([, choose]) => choose()));
}

export function randomPatch(storm) {
  const { random } = storm;
  const settings = settingsOf(storm);
  return Object.assign({}, ...Array.from({ length: random.int(1, 2) }, () => random.pick(settings)[1]()));
}
