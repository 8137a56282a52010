import type { Cues, Exchange, SignedRequest } from "../dispatch/wire.ts";
import type { Settings } from "../settings.ts";
import type { Crowds } from "./crowds.ts";
import type { Peers } from "./peers.ts";

export type SqlValue = string | number | null;

/** What an object needs of the runtime. A Durable Object provides it, and so does the simulator. */
export interface Platform {
  settings: Settings;
  peers: Peers;
  /** Shared by the objects on this thread. */
  crowds: Crowds;
  transmit(request: SignedRequest, cues: Cues): Promise<Exchange>;
  now(): number;
  /** Returns a function that cancels the timer. A pending one keeps the object awake, and billed. */
  setTimer(delayMs: number, callback: () => void): () => void;
  /** Keeps the object alive for work that no request waits on. */
  keepAlive(work: Promise<unknown>): void;
  log(entry: { event: string; [field: string]: unknown }): void;

  sql<Row>(query: string, ...params: SqlValue[]): Row[];
  transaction<Value>(work: () => Value): Value;
  /** Removes every table, and the alarm. */
  deleteAll(): Promise<void>;
  getAlarm(): Promise<number | null>;
  /** Is stored together with the writes of the same turn. */
  setAlarm(at: number): void;
}

export function sleep({ setTimer }: Platform, delayMs: number): Promise<void> {
  return new Promise((resolve) => setTimer(delayMs, resolve));
}
