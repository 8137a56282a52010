import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { afterAll, expect, test } from "vitest";
import { runJob } from "../../src/client/index.ts";
import { envOf, ROOT, start, startCli } from "../cli/project.ts";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";

const belfry = await startBelfry();

afterAll(() => belfry.stop());

const serve = (file) => start(process.execPath, [`examples/${file}`], { env: { ...envOf(belfry), PORT: "0" } });
const run = async (agent, subscription) => (await runJob({ client: belfry.client, agent, subscription })).run;

test("the Node app serves the daily digest, which goes on from its last result, and drains", async () => {
  const app = serve("node/server.ts");
  await app.prints(/Synced:/);
  expect(await run("inbox", "daily-digest")).toMatchObject({ result: { lastMessageId: 2 }, usage: { tokens: 14 } });
  expect(await run("inbox", "daily-digest")).toMatchObject({ status: "skipped", reason: "nothing_to_do" });
  expect((await run("inbox", "heartbeat")).error).toBeNull();
  await belfry.client.pauseAgent("inbox");
  expect((await app.killGroup("SIGTERM")).code).toBe(0);
});

test("the pipeline routes its two objectives", async () => {
  await serve("pipeline/server.ts").prints(/Declared:/);
  expect((await run("finance", "briefing")).result).toMatchObject({ briefing: expect.stringMatching(/^Week of /) });
  expect((await run("finance", "overdue")).result).toEqual({ checked: { days: 30 } });
});

test("the Worker runs its handler on workerd, with its bindings as the context", async ({ onTestFinished }) => {
  const config = parse(await readFile(join(ROOT, "examples/worker/wrangler.toml"), "utf8"));
  const entryPoints = [join(ROOT, "examples/worker", config.main)];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    format: "esm",
    conditions: ["workerd"],
    write: false,
  });
  const options = convertV4MiniflareOptions({
    host: "127.0.0.1",
    cf: false,
    modules: true,
    script: outputFiles[0].text,
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    kvNamespaces: ["VISITS"],
    bindings: envOf(belfry),
    handleStructuredLogs: () => {},
  });
  const worker = new Miniflare(options);
  onTestFinished(() => worker.dispose());
  const { href } = await worker.ready;
  await (await worker.getKVNamespace("VISITS")).put("2020-05-01/ada", "");

  await startCli(["sync", "examples/worker/crons", "--agent", "visits", "--target", href], { env: envOf(belfry) })
    .ended;
  const job = { client: belfry.client, agent: "visits" };
  const past = await runJob({ ...job, scheduledAt: "2020-05-01T23:55:00Z", force: true });
  expect(past.run).toMatchObject({ result: { visits: 1 }, logs: ["1 visits on 2020-05-01."] });
  expect((await runJob(job)).run.result.visits).toBe(0);
});

test("the Kubernetes job's command runs once, though its pod starts twice", async ({ onTestFinished }) => {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const { url, requests } = receiver.endpoint();
  await belfry.client.putSubscription(
    { agent: "sweep", id: "stale-issues" },
    { cron: "* * * * *", enabled: false, target: { url } },
  );
  const manifest = await readFile(join(ROOT, "examples/kubernetes/cronjob.yaml"), "utf8");
  const args = manifest
    .match(/args: \[(.*)]/)[1]
    .replace("$(JOB_NAME)", "sweep-29000000")
    .split(", ");
  for (let pod = 0; pod < 2; pod++) expect((await startCli(args, { env: envOf(belfry) }).ended).code).toBe(0);
  expect(requests).toHaveLength(1);
});
