import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, startCli } from "./project.ts";

test("init adds to a project that is already a Worker, and overwrites nothing, also when run twice", async () => {
  const own = { name: "shop", type: "commonjs", scripts: { dev: "vite" }, dependencies: { belfry: "1.0.0" } };
  const cwd = await folderWith({
    "package.json": JSON.stringify(own),
    "wrangler.toml": "# mine",
    "crons/hello.ts": "// mine",
  });
  const read = (file) => readFile(join(cwd, file), "utf8");
  await startCli(["init"], { cwd }).ended;
  const { stdout } = await startCli(["init"], { cwd }).ended;

  expect([await read("wrangler.toml"), await read("crons/hello.ts")]).toEqual(["# mine", "// mine"]);
  expect(await read("wrangler.scheduler.toml")).toContain('main = "scheduler.ts"');
  expect(JSON.parse(await read("package.json"))).toMatchObject(own);
  expect(stdout).toContain("npx wrangler deploy --config wrangler.scheduler.toml");
});
