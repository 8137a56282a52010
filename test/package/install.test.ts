import { existsSync, globSync } from "node:fs";
import { cp, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { folderWith, ROOT, start } from "../cli/project.ts";

const INSTALL_MS = 300_000;
const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];

const CONSUMER = `
import { createClient, cron, runJob, type Subscription } from "belfry/client";
import { createEngine, defineCron } from "belfry/engine";
export * from "belfry/worker";

const client = createClient({ url: "https://belfry.example", token: "t" });
export const subscription: Subscription = await client.getSubscription({ agent: "a", id: "b" });
export const code: 0 | 1 = (await runJob({ client, agent: "a" })).exitCode;
// @ts-expect-error: no such policy.
cron.on("@daily", { overlap: "never" });

const typed = defineCron<{ db: string }, { to: string }>({
  schedule: "@daily",
  handler: ({ context, payload }) => context.db + payload.to,
});
const plain = defineCron({ schedule: "@daily", handler: ({ scheduledAt }) => scheduledAt.getTime() });
createEngine({ agent: "a", crons: { typed, plain }, context: () => ({ db: "pool" }) });
// @ts-expect-error: the context lacks what the job needs.
createEngine({ agent: "a", crons: { typed }, context: () => ({ db: 1 }) });
`;

const repository = await folderWith();

async function succeed(cwd, command, ...args) {
  const { code, stdout, stderr } = await start(command, args, { cwd }).ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** A repository of the working tree as it is, since packing builds, and other tests are reading this checkout's dist. */
beforeAll(async () => {
  const parts = [
    "src",
    "scripts",
    "docs",
    "package.json",
    "package-lock.json",
    "wrangler.toml",
    ".gitignore",
    ".npmrc",
  ];
  const configs = globSync("tsconfig*.json", { cwd: ROOT });
  for (const part of [...parts, ...configs]) await cp(join(ROOT, part), join(repository, part), { recursive: true });
  await succeed(repository, "git", "init", "--quiet");
  await succeed(repository, "git", "add", ".");
  const author = ["-c", "user.name=Belfry", "-c", "user.email=test@belfry.invalid", "-c", "commit.gpgsign=false"];
  await succeed(repository, "git", ...author, "commit", "--quiet", "--no-verify", "--message", "Copy");
  await symlink(join(ROOT, "node_modules"), join(repository, "node_modules"));
});

/** The three commands from an empty folder to a handler that runs. */
async function installAndRun(source) {
  const cwd = await folderWith();
  await succeed(cwd, "npm", ...INSTALL, "--prefix", ".", source);
  await succeed(cwd, "npx", "--no", "belfry", "init");
  const job = join(cwd, "crons/hello.ts");
  await writeFile(job, (await readFile(job, "utf8")).replace("*/10", "*"));
  const dev = start("npx", ["--no", "--", "belfry", "dev", "--port", "0"], { cwd });
  await dev.prints(/Hello from the tick of/);
  await dev.killGroup("SIGINT");

  await writeFile(join(cwd, "consumer.ts"), CONSUMER);
  for (const [module, resolution] of [
    ["nodenext", "nodenext"],
    ["preserve", "bundler"],
  ]) {
    const flags = `--noEmit --strict --target es2022 --module ${module} --moduleResolution ${resolution}`.split(" ");
    await succeed(cwd, join(ROOT, "node_modules/.bin/tsc"), ...flags, "consumer.ts", "crons/hello.ts", "scheduler.ts");
  }
  return cwd;
}

async function packagesBundledFor(cwd, contents) {
  const options = { bundle: true, write: false, metafile: true, format: "esm", platform: "browser" };
  const { metafile, outputFiles } = await build({ ...options, stdin: { contents, resolveDir: cwd } });
  const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs).filter((path) => path.includes("node_modules"));
  return {
    text: outputFiles[0].text,
    packages: new Set(inputs.map((path) => path.split("node_modules/").at(-1).split("/")[0])),
  };
}

test("the packed package runs, types, bundles lean and deploys", { timeout: INSTALL_MS }, async () => {
  const tarball = (await succeed(repository, "npm", "pack", "--silent")).trim().split("\n").at(-1);
  const cwd = await installAndRun(join(repository, tarball));

  const client = await packagesBundledFor(cwd, 'export { createClient, runJob } from "belfry/client";');
  expect([...client.packages]).toEqual(["belfry"]);
  const engine = await packagesBundledFor(cwd, 'export * from "belfry/engine";');
  expect(engine.text).not.toMatch(/DurableObject|miniflare|commander/);

  await succeed(cwd, "npm", ...INSTALL);
  await succeed(cwd, "npm", "run", "deploy", "--", "--dry-run", "--outdir", "out");
  expect(existsSync(join(cwd, "out/scheduler.js"))).toBe(true);
});

test("the package installs from a git URL, and runs and types the same", { timeout: INSTALL_MS }, async () => {
  await installAndRun(`git+${pathToFileURL(repository)}`);
});
