import type { SubscriptionName } from "../contract/subscription.ts";
import { fractionOf } from "../core/hash.ts";
import type { Dispatch } from "../dispatch/dispatch.ts";
import type { DirectoryHost } from "./directory.ts";
import type { KeyringHost } from "./keyring.ts";
import type { LaneHost } from "./lane.ts";
import type { NotifierHost } from "./notifier.ts";
import type { SubscriptionHost } from "./subscription/host.ts";

/** A host as it is called from elsewhere: every method is asynchronous, and any call can fail. */
export type Remote<Host> = {
  [Method in Exclude<keyof Host, "alarm">]: Host[Method] extends (...args: infer Args) => infer Value
    ? (...args: Args) => Promise<Awaited<Value>>
    : never;
};

export interface Peers {
  subscription(name: SubscriptionName): Remote<SubscriptionHost>;
  directory(shard: number): Remote<DirectoryHost>;
  lane(agent: string, key: string): Remote<LaneHost>;
  notifier(url: string): Remote<NotifierHost>;
  keyring(): Remote<KeyringHost>;
  dispatcher(): Remote<Dispatch>;
}

/** Stored listings depend on this number. */
export const SHARDS = 16;

export function directoryOf(peers: Peers, { agent, id }: SubscriptionName): Remote<DirectoryHost> {
  return peers.directory(Math.floor(fractionOf(agent, id) * SHARDS));
}

/** The shard that keeps what belongs to an agent as a whole. No subscription has an empty id. */
export function homeDirectoryOf(peers: Peers, agent: string): Remote<DirectoryHost> {
  return directoryOf(peers, { agent, id: "" });
}

export function everyDirectory(peers: Peers): Remote<DirectoryHost>[] {
  return Array.from({ length: SHARDS }, (_, shard) => peers.directory(shard));
}
