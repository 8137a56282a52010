import { execFile } from "node:child_process";
import { existsSync, globSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { checkDefinition } from "../../src/contract/check-definition.ts";
import { useScene } from "../support/scene.ts";

const run = promisify(execFile);
const scene = useScene();
const PAGES = globSync(["*.md", "docs/*.md", "examples/README.md", "examples/*/README.md"]);

function samples(language) {
  const fenced = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  return PAGES.flatMap((page) => [...readFileSync(page, "utf8").matchAll(fenced)].map(([, code]) => ({ page, code })));
}

/** What the samples leave to the reader, or to a sample before them. */
const GIVEN = `
  declare const token: string, secret: string, request: Request, db: App["db"];
  declare const belfry: import("belfry/client").Client;
  declare const app: import("hono").Hono;
  declare const defineCron: typeof import("belfry/engine").defineCron;
  interface App { db: object; [service: string]: any }
`;

test("the TypeScript samples pass the type checker", async () => {
  const folder = "node_modules/.cache/doc-samples";
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const paths = { "belfry/*": [resolve("src/*/index.ts")] };
  const files = {
    "tsconfig.json": JSON.stringify({
      extends: resolve("tsconfig.base.json"),
      compilerOptions: { types: ["node"], paths },
    }),
    "given.d.ts": GIVEN,
    ...Object.fromEntries(samples("ts").map(({ page, code }, n) => [`${page.replace(/\W/g, "-")}-${n}.mts`, code])),
  };
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
  const { stdout } = await run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", folder]).catch(
    (failure) => failure,
  );
  expect(stdout).toBe("");
});

const definitions = samples("json")
  .map(({ page, code }) => ({ page, fields: JSON.parse(code) }))
  .filter(({ fields }) => fields.cron || fields.everySeconds || fields.at);

test.for(definitions)("the definition in $page is valid", ({ fields: { id, ...fields } }) => {
  expect(checkDefinition({ target: { url: "https://example.com/" }, ...fields }, Date.now()).problem).toBeUndefined();
});

const curls = samples("sh").filter(({ code }) => code.startsWith("curl") && code.includes("$BELFRY_URL"));

test.for(curls)("the curl in $page works", async ({ code }) => {
  const command = code
    .replaceAll("https://example.com", scene.receiver.origin)
    .replace("curl", "curl -sS --fail-with-body");
  const env = { PATH: process.env.PATH, BELFRY_URL: scene.belfry.url, BELFRY_TOKEN: scene.belfry.token };
  const { stdout } = await run("sh", ["-c", command], { env });
  expect(JSON.parse(stdout).rejected ?? []).toEqual([]);
});

test.for(PAGES)("every link in %s leads somewhere", (page) => {
  const links = [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  const isDead = ([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    if (!existsSync(file) || !anchor) return !existsSync(file);
    const headings = readFileSync(file, "utf8").match(/(?<=^#+ ).*/gm);
    return !headings.some(
      (heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-") === anchor,
    );
  };
  expect(links.filter(isDead).map(([link]) => link)).toEqual([]);
});
