import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "dist/cli/bin.js");

const folders = [];
const processes = [];

afterAll(async () => {
  await Promise.all(processes.map((started) => started.killGroup("SIGKILL")));
  await Promise.all(folders.map((dir) => rm(dir, { recursive: true, force: true })));
});

/** A temporary folder with these files. */
export async function folderWith(files = {}) {
  const dir = await mkdtemp(join(tmpdir(), "belfry-project-"));
  folders.push(dir);
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(dir, name)), { recursive: true });
    await writeFile(join(dir, name), text);
  }
  return dir;
}

/** The same, where `belfry` can be imported. */
export async function projectWith(files = {}) {
  const dir = await folderWith(files);
  await mkdir(join(dir, "node_modules"));
  await symlink(ROOT, join(dir, "node_modules/belfry"));
  return dir;
}

export function jobFile(body = "", settings = 'schedule: "0 0 29 2 *"') {
  return `import { defineCron } from "belfry/engine";\nexport default defineCron({ ${settings}, async handler(run) { ${body} } });\n`;
}

/** Starts a process in a group of its own, as a terminal would. */
export function start(command, args, { env = {}, cwd = ROOT, input = "" } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(BELFRY_|FORCE_COLOR|NODE_ENV)/.test(name));
  const child = spawn(command, args, {
    cwd,
    detached: true,
    env: { ...Object.fromEntries(inherited), TZ: "UTC", ...env },
  });
  child.stdin.on("error", () => {}).end(input);
  const started = {
    child,
    stdout: "",
    stderr: "",
    /** Resolves once nothing that it started holds its output open any more. */
    ended: once(child, "close").then(([code]) => ({ code, stdout: started.stdout, stderr: started.stderr })),
    async prints(pattern) {
      await expect.poll(() => started.stdout + started.stderr).toMatch(pattern);
      return (started.stdout + started.stderr).match(pattern);
    },
    hasProcesses: () => hasLiveProcess(child.pid),
    killGroup(signal) {
      try {
        process.kill(-child.pid, signal);
      } catch {
        // The group has ended already.
      }
      return started.ended;
    },
  };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (started[stream] += text));
  processes.push(started);
  return started;
}

/** One that has ended may still be listed, until its parent or init collects it. */
function hasLiveProcess(group) {
  const lines = execFileSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" }).split("\n");
  return lines.some((line) => new RegExp(`^ *${group} +[^Z ]`).test(line));
}

export function startCli(args, options = {}) {
  return start(process.execPath, [BIN, ...args], options);
}

export function envOf({ url, token }) {
  return { BELFRY_URL: url, BELFRY_TOKEN: token };
}
