import type { Caller } from "../contract/api.ts";
import { ok, type Result, refuse } from "../contract/problems.ts";
import { type Access, type PathParams, ROUTES, type RouteName } from "../contract/routes.ts";
import type { Disclosure } from "../core/view.ts";
import { hashOfToken, isSameToken, readRunToken } from "../dispatch/credentials.ts";
import type { Checked, Services } from "./context.ts";

const UNBOUND = { agent: null, target: null, minIntervalSeconds: null };
const ADMIN: Caller = { name: "admin", access: "admin", ...UNBOUND };
/** Stands in on routes that need no caller. No agent has an empty name, so it reaches nothing. */
const NOBODY: Caller = { name: "", access: "read", ...UNBOUND, agent: "" };

const RANKS: Record<Access, number> = { public: 0, read: 1, write: 2, report: 2, admin: 3 };

type Identity = Pick<Checked, "caller" | "keyId" | "runToken">;

/** The admin, or the key that the Authorization header holds. */
export async function identify(
  { settings, peers }: Services,
  authorization: string | undefined,
): Promise<Result<Identity>> {
  const token = tokenIn(authorization);
  if (token === undefined) {
    const cause = /^bearer$/i.test(authorization ?? "")
      ? "The token is empty, as from a variable that is not set. "
      : "";
    return refuse("unauthorized", `${cause}Send the header "Authorization: Bearer <token>".`);
  }
  if (isSameToken(token, settings.adminToken)) return ok({ caller: ADMIN, keyId: null, runToken: null });
  const key = token.startsWith("bfk_") ? await peers.keyring().find(hashOfToken(token)) : undefined;
  if (!key) return refuse("unauthorized", `The token is not valid here. ${likelyCause(token)}`);
  const { id, createdAt, ...caller } = key;
  return ok({ caller, keyId: id, runToken: null });
}

function likelyCause(token: string): string {
  if (token.startsWith("$")) return "It looks like a variable's name: in a shell, put the header in double quotes.";
  if (token.startsWith("bfk_")) return "It may have been revoked.";
  return "It is neither this deployment's BELFRY_TOKEN nor an API key.";
}

/** Every request to every route passes here, before its body is read. */
export async function authorize(
  services: Services,
  name: RouteName,
  authorization: string | undefined,
  asked: Partial<PathParams>,
): Promise<Result<Identity>> {
  const { access } = ROUTES[name];
  if (access === "public") return ok({ caller: NOBODY, keyId: null, runToken: null });
  if (access === "report") {
    const run = { agent: asked.agent ?? "", subscription: asked.id ?? "", runId: asked.run ?? "" };
    const bornAt = readRunToken(services.settings.signingKeys, run, tokenIn(authorization) ?? "");
    if (bornAt !== null) return ok({ caller: NOBODY, keyId: null, runToken: { bornAt } });
  }

  const identified = await identify(services, authorization);
  if (!identified.ok) return identified;
  const { caller } = identified.value;
  if (RANKS[caller.access] < RANKS[access]) {
    return refuse("forbidden", access === "admin" ? "This needs the admin token." : "This key can only read.");
  }
  if (caller.agent !== null && asked.agent !== undefined && asked.agent !== caller.agent) {
    return refuse("forbidden", `This key is for the agent ${JSON.stringify(caller.agent)} alone.`);
  }
  // With the secret, a key could sign deliveries of its own, as often as it liked.
  if (name === "signingSecret" && (caller.target || caller.minIntervalSeconds)) {
    return refuse("forbidden", "A key that is bound to a target or an interval may not read the signing secret.");
  }
  return identified;
}

/** How much of a target the caller may see. */
export function disclosureFor({ access }: Caller, secrets = false): Result<Disclosure> {
  if (secrets) return access === "admin" ? ok("secrets") : refuse("forbidden", "Header values need the admin token.");
  return ok(access === "read" ? "origins" : "urls");
}

export function tokenIn(authorization: string | undefined): string | undefined {
  return /^bearer\s+(\S.*)$/i.exec(authorization ?? "")?.[1];
}
