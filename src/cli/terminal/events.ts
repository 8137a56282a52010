import type { LogEntry } from "../../engine/log.ts";
import { paint, printable } from "./output.ts";
import { localTime } from "./time.ts";

const COLORS = { info: "cyan", warn: "yellow", error: "red" } as const;

/** A line in the running log of `belfry dev`. */
export function sayEvent(source: string, message: string, level: LogEntry["level"] = "info"): void {
  const time = paint({ text: localTime(Date.now()).slice(-8), color: "dim" });
  console.log(`${time} ${paint({ text: printable(source), color: COLORS[level] })} ${printable(message, "\n\t")}`);
}
