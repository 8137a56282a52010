import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createClient, runJob } from "../../src/client/index.ts";
import { folderWith, jobFile, projectWith, start, startCli } from "./project.ts";

async function running(dev) {
  const [, url, token] = await dev.prints(/(http:\S+)\/#token=(\S+)/);
  return Object.assign(dev, { url, token, client: createClient({ url, token }) });
}

test("dev follows added, changed, broken and removed files, and outlives a job that crashes", async () => {
  const cwd = await projectWith({
    ".env": "GREETING=hello",
    "src/word.ts": 'export const word = "one";',
    "crons/_context.ts": "export default () => process.env.GREETING;",
    "crons/say.ts": `import { word } from "../src/word.ts";\n${jobFile('return run.context + " " + word;')}`,
  });
  const dev = await running(startCli(["dev", "--port", "0", "--agent", "app"], { cwd }));
  const run = async (subscription) => (await runJob({ client: dev.client, agent: "app", subscription })).run;
  await dev.prints(/\+ say/);
  expect((await run("say")).result).toBe("hello one");

  await writeFile(join(cwd, "src/word.ts"), 'export const word = "two";');
  await dev.prints(/1 unchanged/);
  expect((await run("say")).result).toBe("hello two");

  await writeFile(join(cwd, "crons/crash.ts"), jobFile("process.exit(1);"));
  await dev.prints(/\+ crash/);
  await dev.client.trigger({ agent: "app", id: "crash" });
  await dev.prints(/2 unchanged/);
  expect((await run("say")).status).toBe("completed");

  await writeFile(join(cwd, "crons/say.ts"), "export default {");
  await rm(join(cwd, "crons/crash.ts"));
  await dev.prints(/1 removed/);
  await dev.prints(/app\/say is rejected. say.ts: /);
  const listed = await startCli(["list"], { cwd }).ended;
  expect(listed.stdout).toMatch(/\napp\/say .* completed .*\n\n/);

  const second = await startCli(["dev", "--port", "0"], { cwd }).ended;
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining("already running") });

  dev.child.kill("SIGTERM");
  expect((await dev.ended).code).toBe(0);
  expect(dev.hasProcesses()).toBe(false);
});

test("a run outlives stray errors, and Ctrl-C ends it on record, so that its job is free at the next start", async () => {
  const cwd = await projectWith({
    "crons/long.ts": jobFile(`
    Promise.reject(new Error("password=hunter2"));
    setTimeout(() => { throw new Error("token=hunter2"); });
    await new Promise(() => {});`),
  });
  const begin = () => running(startCli(["dev", "--port", "0", "--agent", "app"], { cwd }));
  const name = { agent: "app", id: "long" };
  const first = await begin();
  await first.prints(/\+ long/);
  await first.client.trigger(name);
  await first.prints(/password=\[redacted].*token=\[redacted]/s);
  const { code, stdout } = await first.killGroup("SIGINT");
  expect(code).toBe(0);
  expect(stdout.match(/The app shut down/g)).toHaveLength(1);
  await expect(fetch(first.url)).rejects.toThrow();

  const second = await begin();
  expect(await second.client.getSubscription(name)).toMatchObject({
    activeRuns: 0,
    lastRun: { status: "failed", error: "The app shut down, and the job was still running." },
  });

  // The scheduler is outside the group, and must not outlive a parent that could not stop it.
  await second.killGroup("SIGKILL");
  await expect(fetch(second.url)).rejects.toThrow();
});

test("jobs go on when nobody reads their output any more", async () => {
  const body = `
    let strays = 0;
    process.on("uncaughtException", () => strays++);
    await new Promise((written) => process.stdout.write("talk", written));
    await new Promise(setImmediate);
    return strays;`;
  const cwd = await projectWith({ "crons/talk.ts": jobFile(body) });
  const dev = await running(startCli(["dev", "--port", "0", "--agent", "app"], { cwd }));
  await dev.prints(/1 created/);
  await once(dev.child.stdout.destroy(), "close");
  expect(await runJob({ client: dev.client, agent: "app" })).toMatchObject({ status: "completed", run: { result: 0 } });
});

test("of two that start together on one folder, one runs, and its kill -9 frees the folder", async () => {
  const cwd = await folderWith();
  const begin = () => startCli(["dev", "--port", "0", "--bare"], { cwd });
  const both = [begin(), begin()];
  const refused = await Promise.race(both.map(({ ended }) => ended));
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("already running") });
  const holder = await running(both.find(({ child }) => child.exitCode === null));
  holder.child.kill("SIGKILL");
  expect((await running(begin())).token).toBe(holder.token);
});

test("the curl that dev prints gives signed ticks, also after Ctrl-C and a restart", async () => {
  const cwd = await folderWith();
  const first = await running(startCli(["dev", "--port", "0"], { cwd }));
  const [, url, authorization, body] = await first.prints(
    /curl -X PUT (\S+) \\\n +-H 'Authorization: (.*)' \\\n +-d '(.*)'/,
  );
  const response = await fetch(url, { method: "PUT", headers: { authorization }, body: body.replace("*/5", "*") });
  expect(response.status).toBe(201);
  await first.prints(/demo\/hello for .*, signature verified/);

  const taken = await startCli(["dev", "--port", new URL(url).port, "--data", "other"], { cwd }).ended;
  expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining("is in use") });
  await first.killGroup("SIGINT");
  expect(first.hasProcesses()).toBe(false);

  const second = await running(startCli(["dev", "--port", "0"], { cwd }));
  expect(second.token).toBe(first.token);
  await second.prints(/demo\/hello for .*, signature verified/);
});

test("npm start -- --no-examples runs the bare scheduler with the environment's token, and stops whole", async () => {
  const data = await folderWith({ ".gitignore": "*.log", "own.log": "", "do/own.txt": "" });
  const args = ["scripts/bootstrap.mjs", "start", "--port", "0", "--data", data, "--no-examples"];
  const bare = await running(start(process.execPath, args, { env: { BELFRY_TOKEN: "token-from-the-environment" } }));
  expect(bare.token).toBe("token-from-the-environment");
  expect(await bare.client.overview()).toMatchObject({ channel: "cron", subscriptions: 0 });
  expect(bare.stdout).not.toContain("Receiver");
  bare.child.kill("SIGINT");
  await bare.ended;
  expect(bare.hasProcesses()).toBe(false);

  // In a folder that was there before, git sees the user's files and none of Belfry's.
  const git = (...words) => execFileSync("git", words, { cwd: data, encoding: "utf8", stdio: "pipe" });
  git("init");
  expect(git("ls-files", "--others", "--exclude-standard")).toBe(".gitignore\ndo/own.txt\n");
});

test("dev does not write over a local.json that is not its own", async () => {
  const cwd = await folderWith({ "local.json": '{ "theme": "dark" }' });
  expect(await startCli(["dev", "--port", "0", "--data", "."], { cwd }).ended).toMatchObject({ code: 2 });
  expect(await readFile(join(cwd, "local.json"), "utf8")).toBe('{ "theme": "dark" }');
});

test("a SIGTERM to npm alone, as a process manager sends it, stops the scheduler", async () => {
  const bare = await running(
    start("npm", ["start", "--", "--port", "0", "--data", await folderWith(), "--no-examples"]),
  );
  bare.child.kill("SIGTERM");
  await expect.poll(bare.hasProcesses).toBe(false);
  await expect(fetch(`${bare.url}/health`)).rejects.toThrow();
});
