// Runs a task on a fresh clone: finds a Node that is new enough, installs the packages, and builds.
// Plain JavaScript without dependencies, since it starts on whichever Node is there.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const toolchain = join(root, ".toolchain", "node");
const windows = process.platform === "win32";

/** The script and leading arguments of each task. */
const TASKS = {
  start: ["dist/cli/bin.js", "dev", "examples/crons"],
  test: ["node_modules/vitest/vitest.mjs", "run"],
  belfry: ["dist/cli/bin.js"],
  deploy: ["node_modules/wrangler/bin/wrangler.js", "deploy"],
  lint: ["node_modules/@biomejs/biome/bin/biome", "check"],
  typecheck: ["node_modules/typescript/bin/tsc", "-b"],
  bench: ["bench/main.ts"],
  simulate: ["test/simulation/simulate.ts"],
  "simulate:bugs": ["test/simulation/planted/hunt.ts"],
  build: ["scripts/build.ts"],
  prepare: ["scripts/build.ts", "--package"],
};
const NEED_A_BUILD = ["start", "test", "belfry", "deploy", "bench"];

const [task, ...args] = process.argv.slice(2);
if (!Object.hasOwn(TASKS, task))
  fail(`Usage: node scripts/bootstrap.mjs <${Object.keys(TASKS).join("|")}> [arguments]`);

const node = findNode();
const env = { WRANGLER_SEND_METRICS: "false", ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };

if (process.env.npm_lifecycle_event) stopWithParent();
if (!packagesAreInstalled()) await installPackages();
if (NEED_A_BUILD.includes(task)) await run(node, TASKS.build);
await run(node, [...TASKS[task], ...args.map((arg) => (arg === "--no-examples" ? "--bare" : arg))]);

function findNode() {
  const needed = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(needed, "en", { numeric: true }) >= 0) return process.execPath;

  const installed = join(toolchain, windows ? "node.exe" : "bin/node");
  if (existsSync(installed)) return installed;

  const tooOld = `Belfry needs Node ${needed} or later, and this is Node ${process.versions.node}.`;
  if (spawnSync("micromamba", ["--version"]).error) {
    fail(`${tooOld} Install Node 24 from https://nodejs.org, or install micromamba and this script will fetch it.`);
  }
  console.error(`${tooOld} Installing Node 24 from conda-forge into .toolchain/ …`);
  const create = ["create", "--yes", "--quiet", "--prefix", toolchain, "--override-channels", "-c", "conda-forge"];
  const { status } = spawnSync("micromamba", [...create, "nodejs=24"], { stdio: ["ignore", 2, 2] });
  if (status !== 0) fail("micromamba could not install Node 24. Install it from https://nodejs.org and try again.");
  return installed;
}

/** Optional packages are those of other platforms, mostly. */
function packagesAreInstalled() {
  return Object.entries(readJson("package-lock.json").packages).every(([path, { version, optional }]) => {
    const manifest = join(path, "package.json");
    return path === "" || optional || (existsSync(join(root, manifest)) && readJson(manifest).version === version);
  });
}

async function installPackages() {
  console.error("Installing packages …");
  // `npm ci` starts by deleting node_modules, which a running scheduler may be using.
  const command = existsSync(join(root, "node_modules")) ? ["install", "--no-save"] : ["ci"];
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  await run("npm", [...command, ...flags], { shell: windows, stdio: ["ignore", 2, 2] });
}

/** Passes signals on, so that no process is left behind, and exits as the child did if that failed. */
function run(command, commandArgs, options = {}) {
  const child = spawn(command, commandArgs, { cwd: root, env, stdio: "inherit", ...options });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  return new Promise((resolve) => {
    child.on("error", (error) => fail(`Could not run ${command}: ${error.message}`));
    child.on("exit", (code, signal) =>
      code === 0 ? resolve() : process.exit(code ?? 128 + constants.signals[signal]),
    );
  });
}

/** npm passes a SIGTERM to the shell that started this script, and dash ends without passing it on. */
function stopWithParent() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, "SIGTERM");
  }, 200).unref();
}

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
