import { digestOf } from "../core/hash.ts";
import type { Dispatch } from "../dispatch/dispatch.ts";
import type { Peers, Remote } from "../objects/peers.ts";
import type { Settings } from "../settings.ts";

type ObjectClass = "Subscription" | "Directory" | "Lane" | "Notifier" | "Keyring";
type Exports = Record<ObjectClass, DurableObjectNamespace> & { Dispatcher: Remote<Dispatch> };
type Stub = { invoke(method: string, args: unknown[]): Promise<unknown> };

/** A repeat of these could start a second run, or be told that its own first try got there before it. */
const UNREPEATABLE = new Set(["trigger", "retry", "report", "cancel", "revoke", "spend", "refund"]);

export function peersOf(context: { exports: unknown }, { jurisdiction, locationHint }: Settings): Peers {
  const exports = context.exports as Exports;
  const placement = locationHint ? { locationHint: locationHint as DurableObjectLocationHint } : undefined;

  function remote<Host>(objectClass: ObjectClass, name: string): Remote<Host> {
    // A new stub for each call, since one that has seen an error stays broken.
    const invoke = (method: string, args: unknown[]): Promise<unknown> => {
      const everywhere = exports[objectClass];
      const namespace = jurisdiction ? everywhere.jurisdiction(jurisdiction as DurableObjectJurisdiction) : everywhere;
      return (namespace.getByName(name, placement) as unknown as Stub).invoke(method, args);
    };
    const call = async (method: string, args: unknown[]): Promise<unknown> => {
      try {
        return await invoke(method, args);
      } catch (error) {
        const { retryable, overloaded } = error as { retryable?: boolean; overloaded?: boolean };
        if (!retryable || overloaded || UNREPEATABLE.has(method)) throw error;
        return await invoke(method, args);
      }
    };
    return new Proxy({} as Remote<Host>, {
      get:
        (_, method: string) =>
        (...args: unknown[]) =>
          call(method, args),
    });
  }

  return {
    subscription: ({ agent, id }) => remote("Subscription", `${agent}/${id}`),
    directory: (shard) => remote("Directory", String(shard)),
    lane: (agent, key) => remote("Lane", `${agent}/${key}`),
    // An object's name shows in Cloudflare's dashboard, and the URL may be a secret.
    notifier: (url) => remote("Notifier", digestOf(url)),
    keyring: () => remote("Keyring", "keys"),
    dispatcher: () => exports.Dispatcher,
  };
}
