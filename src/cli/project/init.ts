import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readJson } from "../arguments.ts";
import { installedPath, manifest } from "../installation.ts";
import type { Session } from "../session.ts";
import { say } from "../terminal/output.ts";
import { projectName } from "./conventions.ts";

const JOB = `import { defineCron } from "belfry/engine";

export default defineCron({
  // Six fields put seconds first. "0 8 * * 1-5" would be 08:00 on weekdays.
  schedule: "*/10 * * * * *",
  timezone: "UTC",
  async handler({ scheduledAt, log }) {
    log("Hello from the tick of", scheduledAt.toISOString());
    return { greeted: true };
  },
});
`;

const WORKER = `export * from "belfry/worker";
export { default } from "belfry/worker";
`;

const DEPLOY_STEPS = [
  "npx wrangler deploy",
  "npx wrangler secret put BELFRY_TOKEN",
  "npx wrangler secret put BELFRY_SIGNING_KEY",
];

const WRANGLER_FILES = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"];
const SECOND_CONFIG = "wrangler.scheduler.toml";

const IGNORED = "node_modules/\n.wrangler/\n.dev.vars*\n.env\n";

interface PackageJson {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** Adds to what is there, and overwrites nothing. */
export function init(session: Session, dir: string): void {
  const name = projectName(dir);
  const packagePath = join(dir, "package.json");
  const before = existsSync(packagePath) ? (readJson(packagePath) as PackageJson) : {};
  // Where the app is a Worker too, the scheduler's configuration takes another name.
  const hasOwnWorker =
    !existsSync(join(dir, "scheduler.ts")) && WRANGLER_FILES.some((file) => existsSync(join(dir, file)));
  const config = hasOwnWorker || existsSync(join(dir, SECOND_CONFIG)) ? SECOND_CONFIG : "wrangler.toml";
  const configFlag = config === SECOND_CONFIG ? ` --config ${config}` : "";
  const files = {
    "crons/hello.ts": JOB,
    "scheduler.ts": WORKER,
    [config]: wranglerConfig(name),
    ".gitignore": IGNORED,
  };

  const written: string[] = [];
  const kept: string[] = [];
  for (const [file, text] of Object.entries(files)) {
    const path = join(dir, file);
    mkdirSync(dirname(path), { recursive: true });
    if (existsSync(path)) kept.push(file);
    else {
      writeFileSync(path, text);
      written.push(file);
    }
  }
  writeFileSync(packagePath, `${JSON.stringify(withBelfry(before, name, `wrangler deploy${configFlag}`), null, 2)}\n`);

  session.answer({ written: [...written, "package.json"], kept }, () => {
    for (const file of written) say(`+ ${file}`, "green");
    for (const file of kept) say(`  ${file} was already there`, "dim");
    say("~ package.json", "yellow");
    const steps = [
      resolve(dir) !== resolve() && `cd ${dir}`,
      !existsSync(join(dir, "node_modules/belfry")) && "npm install",
      "npx belfry dev",
    ];
    say(`\nTo run it here:\n  ${steps.filter(Boolean).join("\n  ")}`);
    say(
      `\nTo deploy the scheduler to Cloudflare, with secrets from \`openssl rand -hex 32\`:\n  ${["npm install", ...DEPLOY_STEPS.map((step) => step + configFlag)].join("\n  ")}`,
    );
  });
}

/** Belfry's own configuration, so that a new project starts with the classes and flags of this version. */
function wranglerConfig(name: string): string {
  return readFileSync(installedPath("wrangler.toml"), "utf8")
    .replace(/^name = .*/m, `name = "${name}-scheduler"`)
    .replace(/^main = .*/m, 'main = "scheduler.ts"')
    .replace(/^\[build\]\n(?:.+\n)+\n/m, "")
    .replace(/^directory = "(?:\.\/)?dist\//m, 'directory = "node_modules/belfry/dist/');
}

function withBelfry(before: PackageJson, name: string, deploy: string): object {
  const listed = { ...before.dependencies, ...before.devDependencies };
  // The copy that is running: a version range could name another package in the registry.
  const belfry = `file:${installedPath("")}`;
  const isFresh = Object.keys(before).every((field) => field === "dependencies");
  return {
    name,
    // A project that was already there keeps its kind of modules.
    ...(isFresh && { private: true, type: "module" }),
    ...before,
    scripts: { dev: "belfry dev", deploy, ...before.scripts },
    dependencies: { ...before.dependencies, ...(!listed.belfry && { belfry }) },
    devDependencies: {
      ...before.devDependencies,
      ...(!listed.wrangler && { wrangler: manifest.devDependencies.wrangler }),
    },
  };
}
