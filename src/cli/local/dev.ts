import { once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createClient } from "../../client/client.ts";
import { BelfryError, hasCode, unwrap } from "../../client/errors.ts";
import { parse } from "../../contract/parse.ts";
import { pathParams } from "../../contract/schemas/requests.ts";
import { interruption, UsageError } from "../exit.ts";
import { DEFAULT_CRONS_DIR, projectName } from "../project/conventions.ts";
import { sayEvent } from "../terminal/events.ts";
import { sayBanner } from "./banner.ts";
import { claimFolder, type LocalSettings, newSettings, readSettings, writeSettings } from "./data-folder.ts";
import { JobSupervisor } from "./job-supervisor.ts";
import { type Neighbours, startReceiver } from "./receiver.ts";
import { startScheduler } from "./scheduler.ts";

export interface DevOptions {
  dir?: string;
  port: number;
  data: string;
  agent?: string;
  token?: string;
  bare?: boolean;
  json?: boolean;
}

interface Jobs {
  dir: string;
  agent: string;
}

/** The Worker's settings that are taken from the environment. */
const PASSED_VARS = [
  "BELFRY_SIGNING_KEY",
  "BELFRY_SIGNING_KEY_PREVIOUS",
  "CHANNEL",
  "NOTIFY_URL",
  "ALLOWED_TARGET_HOSTS",
];

/** Runs until it is interrupted. */
export async function dev(options: DevOptions): Promise<void> {
  const jobs = options.bare ? null : jobsOf(options);
  const release = claimFolder(options.data);
  await serve(options, jobs).finally(release);
}

async function serve(options: DevOptions, jobs: Jobs | null): Promise<void> {
  const { data, port, bare } = options;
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

  const vars = varsOf({ BELFRY_TOKEN: token, BELFRY_SIGNING_KEY: settings.signingKey });
  const scheduler = await startScheduler({ port, dataDir: data, vars }, (line) => {
    if (!jobs || !isReportedFailure(line, jobs.agent)) sayEvent("belfry", line, "warn");
  });
  const interrupted = interruption();
  const stopped = Promise.race([once(interrupted, "abort"), scheduler.ended]);
  const { url } = scheduler;
  let supervisor: JobSupervisor | null = null;
  try {
    const client = createClient({ url, token });
    await client.health();
    writeSettings(data, { ...lasting, url });
    sayBanner({ url, token, data: resolve(data), echoUrl: receiver?.echoUrl, hasJobs: jobs !== null }, options.json);
    if (jobs && receiver) supervisor = new JobSupervisor({ ...jobs, url: receiver.jobsUrl }, { url, token });
    neighbours.resolve({ client, jobsPort: async () => supervisor?.port() ?? null });
    await stopped;
    if (!interrupted.aborted) throw new BelfryError("unreachable", "The scheduler's process has ended.");
  } finally {
    await supervisor?.stop();
    await scheduler.stop();
    receiver?.stop();
    writeSettings(data, lasting);
  }
}

function jobsOf({ dir, agent }: DevOptions): Jobs | null {
  if (dir !== undefined && !existsSync(dir)) throw new UsageError(`There is no folder ${dir}.`);
  const folder = dir ?? DEFAULT_CRONS_DIR;
  unwrap(parse(pathParams, { agent }));
  return existsSync(folder) ? { dir: folder, agent: agent ?? projectName(dirname(resolve(folder))) } : null;
}

/** workerd outlives the lock if both of the Node processes above it are killed. */
async function checkNotRunning({ url, token }: LocalSettings, data: string): Promise<void> {
  if (url === undefined) return;
  try {
    await createClient({ url, token, retries: 0, timeoutMs: 5000 }).health();
  } catch (error) {
    if (hasCode(error, "unreachable", "unexpected_response")) return;
  }
  throw new UsageError(`The scheduler at ${url} is already running on ${data}. Stop it, or choose another --data.`);
}

function varsOf(secrets: Record<string, string>): Record<string, string> {
  const passed = PASSED_VARS.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
  return { ...secrets, ...Object.fromEntries(passed), ALLOW_PRIVATE_TARGETS: "true" };
}

/** Whether a line of the Worker's log repeats a failure that the jobs' own process has printed. */
function isReportedFailure(line: string, jobsAgent: string): boolean {
  try {
    const { event, agent, reason } = JSON.parse(line);
    return event === "run.failed" && agent === jobsAgent && reason === "reported";
  } catch {
    return false;
  }
}
