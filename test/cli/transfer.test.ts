import { chmod, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";
import { envOf, folderWith, startCli } from "./project.ts";

const [source, copy, receiver] = await Promise.all([startBelfry(), startBelfry(), startReceiver()]);
const endpoint = receiver.endpoint();
const yearly = { cron: "0 0 29 2 *", target: { url: endpoint.url } };

afterAll(() => Promise.all([source.stop(), copy.stop(), receiver.stop()]));

const cli = (belfry, words, input = "") => startCli(words.split(" "), { env: envOf(belfry), input }).ended;
const apply = async (belfry, file, flags = "") =>
  JSON.parse(
    (await cli(belfry, `apply - --json${flags}`, typeof file === "string" ? file : JSON.stringify(file))).stdout,
  );

test("a deployment goes there and back, with its headers, pauses and declarations", async () => {
  const { client } = source;
  const target = { url: endpoint.url, headers: { Authorization: "Bearer 0123456789" } };
  await client.putSubscription(
    { agent: "a", id: "日報" },
    { ...yearly, target, payload: { é: [1] }, budget: { per: "day", runs: 2 } },
  );
  await client.putSubscription({ agent: "a", id: "forced" }, { ...yearly, enabled: false });
  await client.resume({ agent: "a", id: "forced" });
  await client.declare("b", { defaults: { ...yearly, target }, subscriptions: [{ id: "one" }, { id: "two" }] });
  await client.pause({ agent: "b", id: "two" }, { reason: "audit" });

  const { stdout: file } = await cli(source, "export --secrets");
  expect((await apply(copy, file, " --dry-run")).created).toHaveLength(4);
  expect((await copy.client.overview()).subscriptions).toBe(0);
  expect((await apply(copy, `\ufeff${file.replaceAll("\n", "\r\n")}`)).created).toHaveLength(4);
  expect((await cli(copy, "export --secrets")).stdout).toBe(file);
  expect(file).toMatch(/Bearer 0123456789.*"source": "declared".*"reason": "audit"/s);

  const plain = await cli(source, "export");
  expect(plain.stdout).not.toContain("0123456789");
  expect(plain.stderr).toContain("--secrets");
  expect((await apply(copy, plain.stdout)).unchanged).toHaveLength(4);
});

test("a one-shot that has fired does not fire again in the copy", async () => {
  const once = receiver.endpoint();
  const name = { agent: "once", id: "mail" };
  await source.client.putSubscription(name, { at: new Date().toISOString(), target: { url: once.url } });
  await expect.poll(async () => (await source.client.getSubscription(name)).counters.completed).toBe(1);
  expect(await apply(copy, (await cli(source, "export once")).stdout)).toMatchObject({
    finished: ["once/mail"],
    created: [],
  });
});

test("apply lifts no pause, and deletes nothing without --prune", async () => {
  const { client } = copy;
  await client.declare("kept", { defaults: yearly, subscriptions: [{ id: "old" }, { id: "held" }] });
  await client.pause({ agent: "kept", id: "held" });
  const file = ["held", "new"].map((id) => ({ agent: "kept", id, source: "declared", override: "resumed", ...yearly }));
  expect(await apply(copy, file)).toMatchObject({ created: ["kept/new"], unchanged: ["kept/held"], removed: [] });
  expect(await client.getAgent("kept")).toMatchObject({ subscriptions: 3, paused: 1 });
  expect((await apply(copy, file, " --prune")).removed).toEqual(["kept/old"]);
});

test("a rejected entry changes nothing and stops its agent's pruning, as the dry run foretells", async () => {
  const { client } = copy;
  await client.declare("moved", { defaults: yearly, subscriptions: [{ id: "old" }, { id: "live" }] });
  await client.putSubscription({ agent: "sound", id: "old" }, yearly);
  const file = [
    { agent: "moved", id: "new", ...yearly, target: { url: endpoint.url, headers: { "X-Key": "[redacted]" } } },
    { agent: "moved", id: "live", override: "paused", at: "2020-01-01T00:00:00Z", target: yearly.target },
    { agent: "moved", id: "old-renamed", ...yearly },
    { agent: "sound", id: "new", ...yearly },
  ];
  for (const flags of [" --prune --dry-run", " --prune"]) {
    const { rejected, ...applied } = await apply(copy, file, flags);
    expect(rejected.map(({ id }) => id).sort()).toEqual(["live", "new", "old-renamed"]);
    expect(applied).toMatchObject({
      created: ["sound/new"],
      updated: [],
      removed: ["sound/old"],
      spared: ["moved/old"],
    });
  }
  expect((await client.listSubscriptions({ agent: "moved" })).subscriptions).toMatchObject([
    { state: "active" },
    { state: "active" },
  ]);
});

test("a dry run takes more than fits in a pipe, or in one request", async () => {
  const payload = "x".repeat(250_000);
  const file = Array.from({ length: 17 }, (_, index) => ({ agent: "large", id: `job-${index}`, ...yearly, payload }));
  expect((await apply(copy, file, " --dry-run")).created).toHaveLength(17);
});

test("apply leaves an agent's rejected entries in sight", async () => {
  const subscriptions = [{ id: "good" }, { id: "bad", cron: "0 25 * * *" }];
  const { rejected } = await copy.client.declare("mixed", { defaults: yearly, subscriptions });
  const applied = await apply(copy, [{ agent: "mixed", id: "new", source: "declared", ...yearly }]);
  expect(applied).toMatchObject({ created: ["mixed/new"], rejected: [] });
  expect(await copy.client.getAgent("mixed")).toMatchObject({ subscriptions: 2, rejected });
});

test("a file with a mistake changes nothing, and each mistake is named", async () => {
  const entry = { agent: "typo", id: "fine", ...yearly };
  const file = [entry, { ...entry, id: "zone", timeZone: "UTC" }, entry];
  const { code, stderr } = await cli(copy, "apply -", JSON.stringify(file));
  expect(code).toBe(2);
  expect(stderr).toMatch(/Entry 2 \(typo\/zone\): timeZone.*\nEntry 3 \(typo\/fine\): id: An earlier entry/);
  expect((await copy.client.listSubscriptions({ agent: "typo" })).subscriptions).toEqual([]);
});

test("a read key, which sees no whole URLs, cannot make an export", async () => {
  await source.client.putSubscription({ agent: "seen", id: "job" }, yearly);
  const { key } = await source.client.createKey({ name: "viewer", access: "read" });
  expect(await cli({ url: source.url, token: key }, "export")).toMatchObject({ code: 2, stdout: "" });
});

test("a file that takes secrets is closed to others, even if it was there before", async () => {
  const cwd = await folderWith({ "backup.json": "" });
  const path = join(cwd, "backup.json");
  await chmod(path, 0o644);
  await startCli(["export", "--secrets", "--output", path], { env: envOf(source) }).ended;
  expect((await stat(path)).mode & 0o777).toBe(0o600);
});
