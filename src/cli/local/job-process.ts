// The process in which `belfry dev` runs the jobs. Each edit starts a new one, so every import is read afresh.
import { existsSync } from "node:fs";
import { serve } from "@hono/node-server";
import { messageOf } from "../../client/errors.ts";
import type { Declaration } from "../../contract/api.ts";
import { declarationOf } from "../../engine/declaration.ts";
import { createEngine } from "../../engine/engine.ts";
import { formatRedacted } from "../../engine/format.ts";
import { STOP_SIGNALS } from "../exit.ts";
import { createLoader } from "../project/loader.ts";
import { sayEvent } from "../terminal/events.ts";

export interface JobSetup {
  dir: string;
  agent: string;
  /** Where Belfry reaches whichever process is the newest. */
  url: string;
}

export type JobsLoaded = { port: number; declaration: Declaration; files: string[] } | { error: string };

/** Short, because a crash leaves runs unfinished, and each holds up its job until its lease has run out. */
const LEASE_SECONDS = 15;

const { dir, agent, url }: JobSetup = JSON.parse(process.argv[2] ?? "");
const tell = (message: JobsLoaded): unknown => process.send?.(message);
process.on("disconnect", () => process.exit());
// Ctrl-C reaches this process too. It waits for its parent to ask for a drain, which ends its runs on record.
for (const signal of STOP_SIGNALS) process.on(signal, () => {});
// As after `belfry dev | head`. Left uncaught, a failed write would be printed, and so fail again without end.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// One job's stray error must not take the others' runs with it, or be printed with its secrets.
for (const event of ["unhandledRejection", "uncaughtException"]) {
  process.on(event, (error: unknown) =>
    sayEvent("jobs", formatRedacted(["Nothing caught this, which would end an app's process.", error]), "error"),
  );
}
let drain: ((timeoutMs: number) => Promise<void>) | undefined;
process.on("message", async (timeoutMs: number) => {
  await drain?.(timeoutMs);
  process.exit();
});

try {
  if (existsSync(".env")) process.loadEnvFile();
  const loader = createLoader(dir);
  const crons = await loader.crons();
  const engine = createEngine({
    agent,
    url,
    crons,
    context: (await loader.context()) ?? (() => undefined),
    hold: false,
    leaseSeconds: LEASE_SECONDS,
    // A file that did not load is told of with the outcome of the sync.
    logger: ({ level, cron = agent, runId, message }) => runId && sayEvent(cron, message, level),
  });
  drain = (timeoutMs) => engine.drain({ timeoutMs });
  const listener = { fetch: (request: Request) => engine.fetch(request), overrideGlobalObjects: false };
  serve({ ...listener, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
    tell({ port, declaration: declarationOf(crons, url), files: loader.files() }),
  );
} catch (error) {
  tell({ error: formatRedacted([messageOf(error)]) });
}
