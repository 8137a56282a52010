import { byteLength } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import { digestOf } from "./hash.ts";
import type { Log } from "./model.ts";

const REMEMBERED_BATCHES = 8;

export const EMPTY_LOG: Log = { lines: [], bytes: 0, seen: 0, full: false, batches: [] };

/** Adds the lines that are new. `offset` is the number of lines before the batch, where the engine gives it. */
export function appendLog(log: Log, batch: string[], offset: number | undefined): Log {
  const known = offset === undefined ? knownPrefix(log, batch) : Math.max(log.seen - offset, 0);
  const fresh = batch.slice(known);
  const seen = Math.max(log.seen, offset ?? 0) + fresh.length;
  if (seen === log.seen) return log;

  const lines = [...log.lines];
  let { bytes, full } = log;
  for (const line of fresh) {
    const size = byteLength(line);
    full ||= lines.length >= LIMITS.logLines || bytes + size > LIMITS.logBytes;
    if (full) break;
    lines.push(line);
    bytes += size;
  }
  const batches = offset === undefined ? [...log.batches, { length: batch.length, digest: digestOf(batch) }] : [];
  return { lines, bytes, seen, full, batches: batches.slice(-REMEMBERED_BATCHES) };
}

/** A batch that starts with an earlier one is a repeated report, or a status page that shows the log so far. */
function knownPrefix({ batches }: Log, batch: string[]): number {
  const isPrefix = ({ length, digest }: Log["batches"][number]): boolean =>
    length <= batch.length && digestOf(batch.slice(0, length)) === digest;
  return batches.toSorted((a, b) => b.length - a.length).find(isPrefix)?.length ?? 0;
}

export function linesOf({ lines, seen }: Log): string[] {
  const dropped = seen - lines.length;
  if (dropped === 0) return [...lines];
  return [...lines, `… ${dropped} more ${dropped === 1 ? "line was" : "lines were"} not kept`];
}
