import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { startBelfry, subscriptionPath } from "../test/support/belfry.ts";
import { startBundled } from "../test/support/bundled.ts";
import { eachOf, median, medianMs, printTable } from "./support/measure.ts";
import { runtimeCpuMs } from "./support/runtime-process.ts";

type Belfry = Awaited<ReturnType<typeof startBelfry>>;
type Request = [method: string, path: string, body?: unknown];

const EMPTY_WORKER = join(import.meta.dirname, "support/empty-worker.js");
const SCHEDULE = { cron: "0 8 29 2 *", timezone: "Europe/Paris" };
const DEFINITION = { ...SCHEDULE, target: { url: "http://127.0.0.1:9/" } };
const PATH = subscriptionPath("bench", "job-0");
const PREVIEW: Request = ["POST", "/v1/preview", { cron: "30 9,17 * * SAT", timezone: "America/Chicago" }];
const REQUESTS: Record<string, Request> = {
  get: ["GET", PATH],
  edit: ["PUT", PATH, DEFINITION],
  preview: PREVIEW,
  "list of 50": ["GET", "/v1/subscriptions"],
};
const REPEATS = 300;
const STARTS = 7;

/** The Worker's own CPU, size and start-up. What the same work costs with an empty Worker is taken off. */
export async function worker(): Promise<void> {
  const own = await cpuOfRequests(() => startBundled(join(import.meta.dirname, "support/replaying-worker.ts")));
  const empty = await cpuOfRequests(() => startBelfry({}, EMPTY_WORKER));
  const bundle = readFileSync("dist/worker.js");
  const figures = [
    ...Object.keys(REQUESTS).map((name, index) => [`CPU for one ${name}, ms`, own[index] - empty[index]]),
    ["CPU for an isolate's first preview, ms", (await firstCpuMs()) - (await firstCpuMs(EMPTY_WORKER))],
    ["bundle, KiB", bundle.length / 1024],
    ["bundle gzipped, KiB", gzipSync(bundle).length / 1024],
    ["start-up, ms", (await startMs()) - (await startMs(EMPTY_WORKER))],
  ];
  printTable(
    "The Worker",
    figures.map(([what, value]) => ({ "": what, value })),
  );
}

async function cpuOfRequests(start: () => Promise<Belfry>): Promise<number[]> {
  const belfry = await start();
  try {
    await eachOf(200, 8, (index) => send(belfry, ["PUT", subscriptionPath("bench", `job-${index}`), DEFINITION]));
    const times = [];
    for (const request of Object.values(REQUESTS)) {
      await send(belfry, request);
      times.push(await cpuMs(belfry, request, REPEATS));
    }
    return times;
  } finally {
    await belfry.stop();
  }
}

async function firstCpuMs(workerPath?: string): Promise<number> {
  const times: number[] = [];
  await eachOf(STARTS, 1, async () => {
    const belfry = await startBelfry({}, workerPath);
    times.push(await cpuMs(belfry, PREVIEW, 1));
    await belfry.stop();
  });
  return median(times);
}

function startMs(workerPath?: string): Promise<number> {
  return medianMs(STARTS, async () => (await startBelfry({}, workerPath)).stop());
}

async function cpuMs(belfry: Belfry, request: Request, repeats: number): Promise<number> {
  const before = runtimeCpuMs();
  await eachOf(repeats, 1, () => send(belfry, request));
  return (runtimeCpuMs() - before) / repeats;
}

async function send({ api }: Belfry, request: Request): Promise<void> {
  const { status, text } = await api(...request);
  if (status >= 300) throw new Error(`${request[1]} answered ${status}: ${text}`);
}
