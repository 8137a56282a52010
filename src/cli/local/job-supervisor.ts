import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { type FSWatcher, watch } from "chokidar";
import { type Client, createClient } from "../../client/client.ts";
import { messageOf } from "../../client/errors.ts";
import { installedPath } from "../installation.ts";
import { sayEvent } from "../terminal/events.ts";
import { sayDeclared } from "../terminal/subscription-view.ts";
import type { JobSetup, JobsLoaded } from "./job-process.ts";

/** An editor saves in several steps, and a checkout changes many files. */
const SETTLE_MS = 100;
const RESTART_MS = 1000;
/** Runs that began before an edit may finish on the old code. */
const RETIREMENT_MS = 3_600_000;
const STOP_MS = 5000;

/** Keeps a process running on the newest code of a folder of jobs, and their subscriptions in step with it. */
export class JobSupervisor {
  readonly #setup: JobSetup;
  readonly #env: NodeJS.ProcessEnv;
  readonly #client: Client;
  readonly #watcher: FSWatcher;
  readonly #children = new Set<ChildProcess>();
  #current: { child: ChildProcess; port: number } | null = null;
  #loading: Promise<void>;
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(setup: JobSetup, scheduler: { url: string; token: string }) {
    this.#setup = setup;
    this.#env = { ...process.env, BELFRY_URL: scheduler.url, BELFRY_TOKEN: scheduler.token };
    this.#client = createClient(scheduler);
    this.#watcher = watch(setup.dir, { ignoreInitial: true, ignored: /node_modules[\\/]\./ })
      .on("all", () => this.#reloadIn(SETTLE_MS))
      .on("error", (error) => sayEvent("jobs", `Cannot watch for changes. ${messageOf(error)}`, "warn"));
    this.#loading = this.#load();
  }

  /** Where the jobs are served, once they have loaded. null while no process serves them. */
  async port(): Promise<number | null> {
    if (!this.#current) await this.#loading;
    return this.#current?.port ?? null;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    await this.#watcher.close();
    const exits = [...this.#children].map((child) => once(child, "exit"));
    for (const child of this.#children) drain(child, 0);
    const timer = setTimeout(() => {
      for (const child of this.#children) child.kill("SIGKILL");
    }, STOP_MS);
    await Promise.all(exits);
    clearTimeout(timer);
  }

  #reloadIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#loading = this.#loading.then(() => this.#load());
    }, ms);
  }

  async #load(): Promise<void> {
    if (this.#isStopped) return;
    const child = fork(installedPath("dist/cli/local/job-process.js"), [JSON.stringify(this.#setup)], {
      env: this.#env,
    });
    this.#children.add(child);
    const loaded = await new Promise<JobsLoaded>((resolve) => {
      child.once("message", resolve).once("exit", () => {
        this.#children.delete(child);
        resolve({ error: "Their process ended while it was loading them." });
        if (this.#current?.child !== child || this.#isStopped) return;
        this.#current = null;
        this.#reloadIn(RESTART_MS);
      });
    });
    if (this.#isStopped) return;
    if ("error" in loaded) {
      drain(child, 0);
      return sayEvent("jobs", `Not loaded. ${loaded.error}`, "error");
    }

    if (this.#current) drain(this.#current.child, RETIREMENT_MS);
    this.#current = { child, port: loaded.port };
    this.#watcher.add(loaded.files);
    try {
      const declared = await this.#client.declare(this.#setup.agent, loaded.declaration);
      sayEvent("jobs", `Loaded ${this.#setup.dir}, as the agent "${this.#setup.agent}".`);
      sayDeclared(declared);
    } catch (error) {
      sayEvent("jobs", `Not synced. ${messageOf(error)}`, "error");
    }
  }
}

function drain(child: ChildProcess, timeoutMs: number): void {
  // The child may be gone already.
  child.send(timeoutMs, () => {});
}
