import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Random } from "../simulation/random.ts";
import { startReceiver } from "../support/receiver.ts";
import { startMortalBelfry } from "./mortal-belfry.ts";

// `npm run crashes` runs the full form.
const FORM =
  import.meta.env.MODE === "full"
    ? {
        subscriptions: 200,
        kills: 30,
        reloads: 10,
        everySeconds: 10,
        mostUpMs: 9000,
        mostDownMs: 3000,
        waitMs: 300_000,
      }
    : { subscriptions: 15, kills: 4, reloads: 1, everySeconds: 1, mostUpMs: 2000, mostDownMs: 1500, waitMs: 90_000 };
const AGENT = "crashes";
const KEEP_ALL = { policy: "all", limit: 100 };

/** All but the last promise a delivery of every tick. The defaults may drop one, and must then say so. */
const KINDS = [
  { overlap: "allow", catchUp: KEEP_ALL },
  { overlap: "queue-all", catchUp: KEEP_ALL },
  { overlap: "queue-all", catchUp: KEEP_ALL, concurrencyKey: "shared", concurrencyLimit: 20 },
  { overlap: "allow", catchUp: KEEP_ALL, target: { type: "engine" } },
  {},
];

const random = new Random(1);
const receiver = await startReceiver();
const belfry = await startMortalBelfry();
const jobs = [];
let onRequest = () => {};
let lastRestartAt = 0;

const tickOf = ({ body }) => Date.parse(body.schedule.scheduledAt);
const deliveriesOf = ({ endpoint }) => endpoint.requests.filter(({ method }) => method === "POST");
const eventually = (check) => vi.waitFor(check, { timeout: FORM.waitMs, interval: FORM.everySeconds * 250 });

beforeAll(async () => {
  for (let index = 0; index < FORM.subscriptions; index++) jobs.push(await register(index));
  await breakAgainAndAgain();
  lastRestartAt = Date.now();

  // From the registrations until here, Belfry gets no request: only its stored alarms can wake it.
  const isSilent = (job) => !deliveriesOf(job).some((request) => tickOf(request) > lastRestartAt);
  await eventually(() => expect(jobs.filter(isSilent).map(({ id }) => id)).toEqual([]));

  await Promise.all(jobs.map(windDown));
  console.log(summary());
}, 4 * FORM.waitMs);

afterAll(() => Promise.all([belfry.stop(), receiver.stop()]));

test("after kill -9 and a restart, every schedule goes on with no request made", () => {
  for (const job of jobs) expect(Math.max(...deliveriesOf(job).map(tickOf)), job.id).toBeGreaterThan(lastRestartAt);
});

test("the history accounts for every tick exactly once, and the counters agree", () => {
  for (const { id, ticks, runs, counters } of jobs) {
    const covered = runs.flatMap(({ scheduledAt, count = 1 }) =>
      Array.from({ length: count }, (_, step) => Date.parse(scheduledAt) + step * FORM.everySeconds * 1000),
    );
    expect(covered, id).toEqual(ticks);
    expect(counters.runs + counters.missed, id).toBe(ticks.length);
    expect(counters.completed, id).toBe(runs.filter(({ status }) => status === "completed").length);
  }
});

test("no tick is lost", () => {
  for (const job of jobs) {
    const received = new Set(deliveriesOf(job).map(tickOf));
    const completed = job.runs.filter(({ status }) => status === "completed").map((run) => Date.parse(run.scheduledAt));
    expect(completed.filter((tick) => !received.has(tick))).toEqual([]);
    const promised = job.keepsAll ? job.ticks.filter((tick) => tick <= job.settledUpTo) : [];
    expect(completed.slice(0, promised.length), job.id).toEqual(promised);
  }
});

test("each request carries the one id that the history has for its tick, and none comes early", () => {
  for (const job of jobs) {
    const sent = new Map(job.runs.filter(({ firedAt }) => firedAt).map((run) => [Date.parse(run.scheduledAt), run.id]));
    for (const request of deliveriesOf(job)) {
      expect(request.headers["webhook-id"]).toBe(sent.get(tickOf(request)));
      expect(request.at).toBeGreaterThanOrEqual(tickOf(request));
    }
  }
});

test("the kills did cut requests off, and those were sent again", () => {
  expect(repeats()).toBeGreaterThan(0);
});

async function register(index) {
  const { target, ...policies } = KINDS[index % KINDS.length];
  const endpoint = receiver.endpoint(async ({ method }) => {
    if (method === "GET") return { body: { status: "completed" } };
    if (policies.catchUp) onRequest();
    await sleep(index % 100);
    return { body: { status: "running", statusUrl: `${endpoint.url}/status` } };
  });
  const id = `job-${index}`;
  // Half of them tick together, and the others are spread out.
  const { everySeconds } = FORM;
  const timing = index % 2 ? { everySeconds } : { cron: `*/${everySeconds} * * * * *` };
  const definition = { ...timing, ...policies, target: { ...target, url: endpoint.url } };
  const { nextRunAt, counters } = await belfry.client.putSubscription({ agent: AGENT, id }, definition);
  // A tick can fall due between the registration and its reply.
  const firstTick = Date.parse(nextRunAt) - (counters.runs + counters.missed) * everySeconds * 1000;
  return { id, endpoint, keepsAll: "catchUp" in policies, firstTick };
}

/** Every other kill waits for a moment at which the receiver holds a request that it has not answered. */
async function breakAgainAndAgain() {
  for (let kill = 1; kill <= FORM.kills; kill++) {
    await sleep(random.int(0, FORM.mostUpMs));
    if (kill % 2) await new Promise((resolve) => (onRequest = resolve));
    await belfry.kill(random.int(0, FORM.mostDownMs));
    if (kill % (FORM.kills / FORM.reloads) !== 2) continue;
    await sleep(random.int(0, FORM.mostUpMs));
    await belfry.reload();
  }
}

/** Waits for the runs of all ticks so far, stops the schedule, and notes its ticks and its history. */
async function windDown(job) {
  const { client } = belfry;
  const name = { agent: AGENT, id: job.id };
  const history = async () => (await Array.fromAsync(client.runs(name))).reverse();
  job.settledUpTo = Date.now();
  const isLater = ({ scheduledAt }) => Date.parse(scheduledAt) > job.settledUpTo;
  const isSettled = (runs) => runs.some(isLater) && runs.every((run) => run.finishedAt || isLater(run));
  await eventually(async () => expect(await history()).toSatisfy(isSettled));
  const { pause } = await client.pause(name);
  await eventually(async () => expect(await client.getSubscription(name)).toMatchObject({ activeRuns: 0 }));

  job.counters = (await client.getSubscription(name)).counters;
  job.runs = await history();
  job.ticks = [];
  for (let tick = job.firstTick; tick <= Date.parse(pause.at); tick += FORM.everySeconds * 1000) job.ticks.push(tick);
}

function repeats() {
  const ids = jobs.flatMap(deliveriesOf).map(({ body }) => body.runId);
  return ids.length - new Set(ids).size;
}

function summary() {
  const { subscriptions, kills, reloads } = FORM;
  const ticks = jobs.flatMap((job) => job.ticks).length;
  const endings = Object.entries(
    Object.groupBy(
      jobs.flatMap((job) => job.runs),
      ({ status }) => status,
    ),
  );
  const totals = endings.map(([status, runs]) => `${runs.reduce((sum, { count = 1 }) => sum + count, 0)} ${status}`);
  return `${subscriptions} subscriptions, ${kills} kills, ${reloads} reloads: ${ticks} ticks (${totals.join(", ")}), ${repeats()} repeated requests.`;
}
