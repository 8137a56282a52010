import { once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createClient } from "../../client/client.ts";
import { hasCode, messageOf, unwrap } from "../../client/errors.ts";
import { parse } from "../../contract/parse.ts";
import { pathParams } from "../../contract/schemas/requests.ts";
import { interruption, STOP_SIGNALS, UsageError } from "../exit.ts";
import { DEFAULT_CRONS_DIR, projectName } from "../project/conventions.ts";
import { sayEvent } from "../terminal/events.ts";
import { sayBanner } from "./banner.ts";
import { type LocalSettings, newSettings, readSettings, writeSettings } from "./data-folder.ts";
import { JobSupervisor } from "./job-supervisor.ts";
import { type Neighbours, startReceiver } from "./receiver.ts";
import { type Runtime, startRuntime } from "./runtime.ts";

export interface DevOptions {
  dir?: string;
  port: number;
  data: string;
  agent?: string;
  token?: string;
  bare?: boolean;
  json?: boolean;
}

/** The Worker's settings that are taken from the environment. */
const PASSED_VARS = [
  "BELFRY_SIGNING_KEY",
  "BELFRY_SIGNING_KEY_PREVIOUS",
  "CHANNEL",
  "NOTIFY_URL",
  "ALLOWED_TARGET_HOSTS",
];
/** On Cloudflare, the cron trigger in wrangler.toml does this. */
const WATCHDOG_MS = 15 * 60_000;

/** Runs until it is interrupted. */
export async function dev(options: DevOptions): Promise<void> {
  const { data, port, bare } = options;
  const jobs = bare ? null : jobsOf(options);
  const settings = readSettings(data) ?? newSettings();
  await checkNotRunning(settings, data);
  const token = (options.token ?? process.env.BELFRY_TOKEN)?.trim() || settings.token;

  // The receiver listens first, since ticks that are overdue go out as soon as the scheduler is up.
  const neighbours = Promise.withResolvers<Neighbours>();
  const receiver = bare
    ? null
    : await startReceiver(settings.receiverPort ?? (port === 8787 ? 8788 : 0), neighbours.promise);
  const lasting = { ...settings, url: undefined, receiverPort: receiver?.port ?? settings.receiverPort };
  writeSettings(data, lasting);

  const runtime = await startScheduler(options, { BELFRY_TOKEN: token, BELFRY_SIGNING_KEY: settings.signingKey });
  // Miniflare's own listeners would exit at once, before the jobs have stopped.
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal);
  const interrupted = once(interruption(), "abort");
  const { url } = runtime;
  const watchdog = setInterval(() => runWatchdog(runtime), WATCHDOG_MS);
  let supervisor: JobSupervisor | null = null;
  try {
    const client = createClient({ url, token });
    await client.health();
    writeSettings(data, { ...lasting, url });
    sayBanner({ url, token, data: resolve(data), echoUrl: receiver?.echoUrl, hasJobs: jobs !== null }, options.json);
    if (jobs && receiver) supervisor = new JobSupervisor({ ...jobs, url: receiver.jobsUrl }, { url, token });
    neighbours.resolve({ client, jobsPort: async () => supervisor?.port() ?? null });
    await interrupted;
  } finally {
    clearInterval(watchdog);
    await supervisor?.stop();
    await runtime.stop();
    receiver?.stop();
    writeSettings(data, lasting);
  }
}

function jobsOf({ dir, agent }: DevOptions): { dir: string; agent: string } | null {
  if (dir !== undefined && !existsSync(dir)) throw new UsageError(`There is no folder ${dir}.`);
  const folder = dir ?? DEFAULT_CRONS_DIR;
  unwrap(parse(pathParams, { agent }));
  return existsSync(folder) ? { dir: folder, agent: agent ?? projectName(dirname(resolve(folder))) } : null;
}

/** Two schedulers on one set of data would each send every tick. */
async function checkNotRunning({ url, token }: LocalSettings, data: string): Promise<void> {
  if (url === undefined) return;
  try {
    await createClient({ url, token, retries: 0, timeoutMs: 5000 }).health();
  } catch (error) {
    if (hasCode(error, "unreachable", "unexpected_response")) return;
  }
  throw new UsageError(`The scheduler at ${url} is already running on ${data}. Stop it, or choose another --data.`);
}

async function startScheduler({ port, data }: DevOptions, secrets: Record<string, string>): Promise<Runtime> {
  const passed = PASSED_VARS.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
  const vars = { ...secrets, ...Object.fromEntries(passed), ALLOW_PRIVATE_TARGETS: "true" };
  try {
    return await startRuntime({ port, dataDir: data, vars, onLog: (line) => sayEvent("belfry", line, "warn") });
  } catch (error) {
    const isTaken = (error as { code?: string }).code === "ERR_ADDRESS_IN_USE";
    throw new UsageError(isTaken ? `Port ${port} is in use. Choose another with --port.` : messageOf(error));
  }
}

async function runWatchdog({ miniflare }: Runtime): Promise<void> {
  try {
    const worker = (await miniflare.getWorker()) as unknown as { scheduled(): Promise<unknown> };
    await worker.scheduled();
  } catch (error) {
    sayEvent("belfry", `The watchdog did not run. ${messageOf(error)}`, "error");
  }
}
