import { fork } from "node:child_process";
import { once } from "node:events";
import { UsageError } from "../exit.ts";
import { installedPath } from "../installation.ts";
import type { SchedulerNews, SchedulerSetup } from "./scheduler-process.ts";

export interface Scheduler {
  url: string;
  /** Resolves when its process has ended, whether or not it was asked to. */
  ended: Promise<unknown>;
  stop(): Promise<void>;
}

/**
 * Starts the scheduler in a process group of its own. Ctrl-C reaches a whole group, and would end workerd before the
 * jobs could tell it that their runs are over.
 */
export async function startScheduler(setup: SchedulerSetup, onLog: (line: string) => void): Promise<Scheduler> {
  const child = fork(installedPath("dist/cli/local/scheduler-process.js"), { detached: true });
  const ended = once(child, "exit");
  const stop = async (): Promise<void> => {
    if (child.connected) child.disconnect();
    await ended;
  };
  child.send(setup);
  const started = await new Promise<{ url: string } | { error: string }>((resolve) => {
    child.on("message", (news: SchedulerNews) => ("log" in news ? onLog(news.log) : resolve(news)));
    child.once("exit", () => resolve({ error: "The scheduler's process ended while it was starting." }));
  });
  if ("url" in started) return { url: started.url, ended, stop };
  await stop();
  throw new UsageError(started.error);
}
