import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";
import { envOf, folderWith, jobFile, projectWith, startCli } from "./project.ts";

const [belfry, receiver] = await Promise.all([startBelfry(), startReceiver()]);
const { client } = belfry;
const url = receiver.endpoint().url;
const RARELY = "0 0 29 2 *";

afterAll(() => Promise.all([belfry.stop(), receiver.stop()]));

/** Words are split at spaces; what holds one goes in `more`. */
function begin(words, more = [], { env = {}, ...options } = {}) {
  return startCli([...words.split(" "), ...more], { env: { ...envOf(belfry), ...env }, ...options });
}
const cli = (...args) => begin(...args).ended;
const json = async (words, ...rest) => JSON.parse((await cli(`${words} --json`, ...rest)).stdout);

function engineThatSays(agent, report) {
  const target = { type: "engine", url: receiver.endpoint(() => ({ body: report })).url };
  return client.putSubscription({ agent, id: "job" }, { cron: RARELY, target });
}

test("add sets every kind of setting, show tells them, and edit changes only those that are named", async () => {
  const flags = [
    `add full/job --every 1h30m -z Asia/Tokyo --start-at 2090-01-01T00:00Z --end-at 2091-01-01T00:00Z --jitter 30s`,
    `--exclude 2090-12-25 --exclude 2090-12-26 --max-runs 9 --target ${url} --type langgraph --assistant graph -H X-Key:k`,
    `--payload {"a":1} --overlap queue-one --catch-up all --catch-up-limit 3 --timeout none --gate ${url}`,
    "--budget-per day --budget-usd 2.5 --pace-min 5m --pace-max 2h --pause-after-failures 4 --enabled false",
  ];
  const added = await json(flags.join(" "));
  expect(added).toMatchObject({
    everySeconds: 5400,
    timezone: "Asia/Tokyo",
    startAt: "2090-01-01T00:00:00.000Z",
    endAt: "2091-01-01T00:00:00.000Z",
    jitterSeconds: 30,
    exclude: ["2090-12-25", "2090-12-26"],
    maxRuns: 9,
    target: { type: "langgraph", url, assistantId: "graph", headers: { "X-Key": "[redacted]" } },
    payload: { a: 1 },
    overlap: "queue-one",
    catchUp: { policy: "all", limit: 3 },
    timeoutSeconds: null,
    gate: { url },
    budget: { per: "day", usd: 2.5 },
    pacing: { minSeconds: 300, maxSeconds: 7200 },
    pauseAfterFailures: 4,
    enabled: false,
  });
  expect((await cli("show full")).stdout).toMatch(/State +disabled\n.*Budget +\$2.5 a day\nSpent +0 runs/s);
  expect(await json("edit full/job --budget-usd 5 --unset gate")).toEqual({
    ...added,
    gate: null,
    budget: { per: "day", usd: 5 },
  });
});

test("add does not replace a subscription unasked", async () => {
  const add = (more = []) => cli(`add twice --target ${url} --cron`, [RARELY, ...more]);
  expect((await add()).stdout).toContain(`twice/cron:${RARELY}`);
  expect(await add(["--name", "New"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--replace") });
  expect((await add(["--name", "New", "--replace"])).stdout).toMatch(/Name +New/);
});

test("list shows local times in columns that wide characters do not break, and what was rejected", async () => {
  const subscriptions = [
    { id: "日報", at: "2090-01-01T00:00:00Z" },
    { id: "zz", at: "2090-01-01T00:00:00Z" },
    { id: "bad", cron: "x" },
  ];
  await client.declare("table", { defaults: { target: { url } }, subscriptions });
  const { stdout, stderr } = await cli("list table", [], { env: { TZ: "Asia/Tokyo" } });
  expect(stdout).toMatch(/\ntable\/zz {6}\S.*2090-01-01 09:00:00\ntable\/日報 {4}\S.*\n\nTimes are in Asia\/Tokyo/);
  expect(stderr).toMatch(/table\/bad is rejected/);
  expect(await cli("runs table/bad")).toMatchObject({ code: 3, stderr: expect.stringMatching(/is rejected\. cron: /) });
});

test("show tells that a run is waiting", async () => {
  const { run } = await client.trigger(await engineThatSays("asker", { status: "waiting" }));
  await expect.poll(async () => (await client.getRun(run)).status).toBe("waiting");
  expect((await cli("show asker/job")).stdout).toMatch(new RegExp(`Active runs:\n.*\n.*waiting.*${run.id}`));
});

test("pause, resume, reset and rm work on one subscription or a whole agent", async () => {
  await client.declare("fleet", {
    defaults: { cron: RARELY, target: { url } },
    subscriptions: [{ id: "a" }, { id: "b" }],
  });
  expect((await cli("pause fleet --reason audit")).stdout).toBe("fleet: 2 paused.\n");
  expect(await json("agents")).toContainEqual(expect.objectContaining({ agent: "fleet", paused: 2 }));
  expect((await cli("resume fleet/a")).stdout).toMatch(/^fleet\/a is active. Next run: /);
  expect(await json("reset fleet/b")).toMatchObject({ state: "active", override: null });
  await client.pause({ agent: "fleet", id: "b" });
  expect((await cli("resume fleet")).stdout).toMatch(/^fleet: 1 resumed. 1 left paused/);
  expect((await cli("rm fleet")).code).toBe(2);
  await cli("rm fleet/a");
  expect(await json("rm fleet --all")).toEqual({ agent: "fleet", ids: ["b"] });
});

test("run exits with 1 for a failure, and what an engine wrote cannot steer the terminal", async () => {
  await engineThatSays("failing", { status: "failed", error: "No \u001b[2Jdisk", logs: ["\u001b]0;title\u0007"] });
  const { code, stdout, stderr } = await cli("run failing");
  expect(code).toBe(1);
  expect(stdout).toContain("No \\u001b[2Jdisk");
  expect(stderr).toContain("\\u001b]0;title\\u0007");
});

test("stopping run cancels its run", async () => {
  await engineThatSays("stopped", { status: "running" });
  const running = begin("run stopped");
  await running.prints(/is running/);
  expect(await running.killGroup("SIGTERM")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Status +cancelled/),
  });
});

test("runs --follow prints each change that trigger, cancel and retry make", async () => {
  await engineThatSays("followed", { status: "running" });
  const following = begin("runs followed --follow");
  await following.prints(/SCHEDULED/);
  const { run } = await json("trigger followed");
  await following.prints(`running      manual    -        ${run.id}`);
  await cli("cancel followed");
  await following.prints(/cancelled +manual/);
  await cli(`retry followed ${run.id}`);
  await following.prints(/running +retry/);
  await following.killGroup("SIGINT");
  expect((await cli(`show followed ${run.id}`)).stdout).toMatch(/Reason +requested/);
});

test("backfill runs past ticks, which runs then lists", async () => {
  await client.putSubscription({ agent: "past", id: "job" }, { cron: "0 * * * *", enabled: false, target: { url } });
  const range = "--from 2020-01-01T00:00Z --to 2020-01-01T02:00Z";
  expect(await cli(`backfill past ${range}`)).toMatchObject({ code: 2, stderr: expect.stringContaining("force") });
  expect((await cli(`backfill past ${range} --force --wait`)).stdout).toMatch(/^Backfilling 3 ticks/);
  await expect
    .poll(async () => (await client.getSubscription({ agent: "past", id: "job" })).counters.completed)
    .toBe(3);
});

test("runs says in words why a tick was skipped, and tells of a pause and how to run its ticks", async () => {
  await engineThatSays("gap", { status: "running" });
  const name = { agent: "gap", id: "job" };
  await client.trigger(name);
  await client.trigger(name);
  const { pause } = await client.pause(name, { reason: "Migration" });
  expect((await cli("runs gap")).stdout).toMatch(/An earlier run was still active.*Paused .* by admin: Migration/s);
  const { lastResume } = await client.resume(name);
  expect((await cli("runs gap")).stdout).toContain(`backfill <agent/id> --from ${pause.at} --to ${lastResume.at}`);
});

test("a bound key supplies the target, is held to its bounds, and can be revoked", async () => {
  const { stdout: key } = await cli(`keys create bot --access write --agent bot --target ${url} --min-interval 1h`);
  const asBot = { env: { BELFRY_TOKEN: key } };
  expect(await json("add bot/daily --cron @daily", [], asBot)).toMatchObject({ target: { url } });
  expect((await cli("add bot/fast --every 1s", [], asBot)).code).toBe(4);
  const [{ id }] = await json("keys");
  await cli(`keys revoke ${id}`);
  expect((await cli("status", [], asBot)).code).toBe(4);
});

test("next needs no server, and agrees with the server's preview", async () => {
  const request = { cron: "30 2 * * *", timezone: "Europe/Paris", after: "2027-03-26T12:00:00Z", count: 3 };
  const printed = await json(`next -z Europe/Paris -n 3 --after ${request.after}`, [request.cron], {
    env: { BELFRY_URL: "" },
  });
  expect(printed).toEqual(await client.preview(request));
  expect(printed.notes).toHaveLength(1);
});

test("sync previews, applies, and keeps the subscription of a file that has broken", async () => {
  const files = { "crons/a.ts": jobFile(), "crons/b.ts": jobFile(), "crons/c.ts": jobFile() };
  const sync = async (cwd, flags = "") => cli(`sync --agent synced --target ${url}${flags}`, [], { cwd });
  const cwd = await projectWith(files);
  expect((await sync(cwd, " --dry-run")).stdout).toMatch(/^\+ a\n\+ b\n\+ c\nDry run/);
  expect((await client.listSubscriptions({ agent: "synced" })).subscriptions).toEqual([]);
  await sync(cwd);

  const edited = await sync(
    await projectWith({ "crons/a.ts": jobFile("", 'schedule: "@daily"'), "crons/b.ts": "export default {" }),
  );
  expect(edited).toMatchObject({ code: 1, stdout: "~ a\n- c\n1 updated, 1 removed, 1 rejected.\n" });
  expect(await sync(await projectWith({ "crons/a.js": "export default [];" }))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--allow-empty"),
  });
  expect((await client.getAgent("synced")).subscriptions).toBe(2);
});

test("resources needs no server, and loads TypeScript as people write it", async () => {
  const cwd = await projectWith({
    "package.json": '{ "type": "commonjs" }',
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "src/times.ts": 'export enum Times { Night = "0 3 * * *" }\nsetInterval(() => {}, 1000);',
    "crons/aliased.ts": `import { Times } from "@/times";\n${jobFile("", "schedule: Times.Night")}`,
    "crons/windows.ts":
      `\ufeffimport { Times } from "../src/times.js";\n${jobFile("", "schedule: Times.Night")}`.replaceAll(
        "\n",
        "\r\n",
      ),
  });
  const { jobs, rejected } = await json("resources", [join(cwd, "crons")], { env: { BELFRY_URL: "" } });
  expect(rejected).toEqual([]);
  expect(jobs).toMatchObject([
    { id: "aliased", cron: "0 3 * * *", timezone: "UTC" },
    { id: "windows", cron: "0 3 * * *" },
  ]);
});

test.each([
  ["lst", {}, 2, /Did you mean/],
  ["next 0 8 x x x", {}, 2, /needs quotes/],
  ["next @daily -z Paris", {}, 2, /--timezone: /],
  ["add a/b --every soon", {}, 2, /such as 90s/],
  ["trigger a/b --payload {a:1}", {}, 2, /not JSON/],
  ["apply missing.json", {}, 1, /no such file/],
  ["show a/b", {}, 3, /no such subscription/],
  ["pause nobody", {}, 3, /no subscriptions/],
  ["list", { BELFRY_TOKEN: "wrong" }, 4, /not valid/],
  ["list", { BELFRY_URL: "" }, 2, /Set BELFRY_URL/],
  ["keys create k --url http://127.0.0.1:2", {}, 5, /Could not reach/],
])("`belfry %s` with %j exits with %i and no stack trace", async (words, env, code, message) => {
  const result = await cli(words, [], { env, cwd: await folderWith() });
  expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/\n +at /);
});

test("an old Node is told so in one line", async () => {
  const pretend = `Object.defineProperty(process.versions,"node",{value:"22.9.0"})`;
  const { code, stderr } = await cli("list", [], {
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretend)}` },
  });
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/^Belfry needs Node 22.19.0 .* 22.9.0.*\n$/),
  });
});
