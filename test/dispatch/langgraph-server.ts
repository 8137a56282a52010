import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { copyFile, mkdtemp, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { startProgram } from "./agent-server.ts";

const EXAMPLE = resolve("examples/langgraph");
const MODULES = join(EXAMPLE, "node_modules");

/** `langgraphjs dev` on a copy of the example, since it writes its data next to the graph. */
export async function startLangGraph() {
  // npm writes this file last.
  if (!existsSync(join(MODULES, ".package-lock.json"))) {
    await promisify(execFile)("npm", ["ci", "--no-audit", "--no-fund"], { cwd: EXAMPLE });
  }
  const cwd = await mkdtemp(join(tmpdir(), "belfry-lg-"));
  for (const file of ["graph.ts", "langgraph.json", "package.json"])
    await copyFile(join(EXAMPLE, file), join(cwd, file));
  await symlink(MODULES, join(cwd, "node_modules"));

  const env = {
    PATH: process.env.PATH,
    TMPDIR: cwd,
    LANGGRAPH_CLI_NO_ANALYTICS: "1",
    LANGSMITH_TRACING: "false",
    CONNECTIONS_FILE: join(cwd, "connections"),
    NODE_OPTIONS: `--import=${new URL("langgraph-offline.mjs", import.meta.url)}`,
  };
  const args = [
    join(MODULES, ".bin/langgraphjs"),
    ..."dev --no-browser --no-reload --host 127.0.0.1 --port 0".split(" "),
  ];
  const program = await startProgram(args, { cwd, env }, /Server running at (\S+)\s/);
  return {
    url: `http://${program.address}`,
    connections: async () => (await readFile(env.CONNECTIONS_FILE, "utf8")).trim().split("\n"),
    async stop() {
      await program.stop();
      await rm(cwd, { recursive: true, force: true });
    },
  };
}
