import type * as z from "zod";
import type { Caller } from "../contract/api.ts";
import type { Result } from "../contract/problems.ts";
import type { PathParams, RouteName, Signatures } from "../contract/routes.ts";
import type { BODIES } from "../contract/schemas/requests.ts";
import type { Peers } from "../objects/peers.ts";
import type { Settings } from "../settings.ts";

/** What the API needs of the runtime. */
export interface Services {
  settings: Settings;
  peers: Peers;
  now(): number;
}

/** A request that has been authorized and checked. */
export interface Checked<Name extends RouteName = RouteName> extends Services {
  caller: Caller;
  keyId: string | null;
  /** Set instead of a real caller's rights when the token is a run's own. */
  runToken: { bornAt: number } | null;
  params: PathParams;
  query: NonNullable<Signatures[Name]["query"]>;
  body: Name extends keyof typeof BODIES ? z.output<(typeof BODIES)[Name]> : undefined;
  origin: string;
  idempotencyKey: string | undefined;
}

/** `created` turns a 200 into a 201. */
export type Reply<Name extends RouteName> = Result<Signatures[Name]["reply"]> & { created?: boolean };

export type Handlers<Names extends RouteName = RouteName> = {
  [Name in Names]: (request: Checked<Name>) => Reply<Name> | Promise<Reply<Name>>;
};
