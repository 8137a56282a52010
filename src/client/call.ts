import { type PathParams, pathOf, ROUTES, type RouteName, type Signatures } from "../contract/routes.ts";
import { backoffMs, delay } from "./delay.ts";
import { hasCode, invalid, isTransient } from "./errors.ts";
import { exchange, type Fetch } from "./exchange.ts";

export interface ClientOptions {
  /** The deployment's address, such as `https://belfry.example.workers.dev`. */
  url: string;
  /** The admin token, or an API key. */
  token: string;
  fetch?: Fetch;
  /** How often a call that is safe to repeat is tried again when Belfry is briefly away. 3 by default. */
  retries?: number;
  /** How long each try may take, on top of any `wait`. 30,000 by default. */
  timeoutMs?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface IdempotentOptions extends CallOptions {
  /** Calls with the same key make one run. By default each call has a key of its own, which covers its retries. */
  idempotencyKey?: string;
}

export interface CallInput<Name extends RouteName> extends IdempotentOptions {
  params?: Partial<PathParams>;
  query?: Signatures[Name]["query"];
  body?: Signatures[Name]["body"];
}

export type Call = <Name extends RouteName>(name: Name, input?: CallInput<Name>) => Promise<Signatures[Name]["reply"]>;

/** A repeat of these would make a second key, or be refused for the first one's success. */
const UNREPEATABLE: RouteName[] = ["createKey", "backfill", "cancelRun", "report"];
/** These start runs, so they are repeated under an idempotency key. */
const KEYED: RouteName[] = ["trigger", "retryRun"];

export function createCall(options: ClientOptions): Call {
  const { retries = 3, timeoutMs = 30_000, fetch } = options;
  const base = checkUrl(options.url);
  const authorization = `Bearer ${checkToken(options.token)}`;

  return async <Name extends RouteName>(name: Name, input: CallInput<Name> = {}) => {
    const { method } = ROUTES[name];
    const { params = {}, query = {}, body, signal } = input;
    checkParams(name, params);

    const headers: Record<string, string> = { authorization };
    if (body !== undefined) headers["content-type"] = "application/json";
    if (KEYED.includes(name)) headers["idempotency-key"] = input.idempotencyKey ?? crypto.randomUUID();
    const request = {
      url: base + pathOf(name, params) + searchOf(query),
      method,
      headers,
      body: JSON.stringify(body),
      timeoutMs: timeoutMs + ("wait" in query ? Number(query.wait ?? 0) * 1000 : 0),
      signal,
    };

    for (let failures = 0; ; failures++) {
      try {
        return (await exchange(request, fetch)) as Signatures[Name]["reply"];
      } catch (error) {
        // The try whose answer was lost has done the deleting.
        if (failures > 0 && method === "DELETE" && name !== "deleteAgent" && hasCode(error, "not_found")) return;
        if (failures >= retries || UNREPEATABLE.includes(name) || !isTransient(error)) throw error;
        await delay(backoffMs(failures + 1), signal);
      }
    }
  };
}

function searchOf(query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length === 0 ? "" : `?${new URLSearchParams(given)}`;
}

function checkUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw invalid(
      "url",
      `${JSON.stringify(text)} is not Belfry's address. Give one that starts with https:// or http://.`,
    );
  }
  // Other APIs' base URLs end in their version. Here each route brings its own.
  return url.origin + url.pathname.replace(/(\/v1)?\/*$/, "");
}

/** fetch would refuse a bad token too, but would quote it in the error. */
function checkToken(text: string): string {
  const token = text?.trim();
  if (!token) throw invalid("token", "It is missing. Give the admin token or an API key.");
  if (/[^ -~]/.test(token))
    throw invalid("token", "It holds a line break or a character outside ASCII. Copy it again.");
  return token;
}

/** URLs drop such segments, so that deleting the subscription ".." would address its whole agent. */
function checkParams(name: RouteName, params: Partial<PathParams>): void {
  for (const [param] of ROUTES[name].path.matchAll(/(?<={)\w+/g)) {
    const value = params[param as keyof PathParams];
    if (value === undefined || typeof value === "object") {
      const shapes =
        "An agent is named by text, a subscription by { agent, id }, a run by { agent, subscription, id }.";
      throw invalid(param, `It is ${value ? "an object" : "missing"}. ${shapes}`);
    }
    if (!value || value === "." || value === "..") {
      throw invalid(param, `${JSON.stringify(value)} is not a name. It may not be empty, "." or "..".`);
    }
  }
}
