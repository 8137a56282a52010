import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

// These read Linux's /proc, for the workerd that this process has started.

function procFile(name: string): string {
  const pid = execFileSync("pgrep", ["-P", `${process.pid}`, "workerd"], { encoding: "utf8" }).trim();
  return readFileSync(`/proc/${pid}/${name}`, "utf8");
}

export function runtimeMb(): number {
  return Number(/VmRSS:\s+(\d+)/.exec(procFile("status"))?.[1]) / 1024;
}

/** Of the thread that runs JavaScript. */
export function runtimeCpuMs(): number {
  return Number.parseInt(procFile("schedstat"), 10) / 1e6;
}
