import { type Definition, REDACTED } from "../contract/definition.ts";
import { isRecord, shorten } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import type { ActiveRun, Address } from "./model.ts";

/** Anything shorter is no credential, and would match innocent text. */
const SHORTEST_SECRET = 8;
const PUBLIC_HEADER = /^(accept.*|user-agent|cache-control)$/i;
const BELFRY_CREDENTIAL = /\b(?:brt_|bfk_|whsec_)[\w+/=-]{20,}/g;
const CREDENTIAL_NAME = /auth|key|token|secret|pass|cookie|sig|cred|session/i;
const CREDENTIAL_LENGTH = 16;
/** A part of a path that is no word: twelve characters or more, with a digit. */
const TOKEN_IN_PATH = /\/(?=[^/]*\d)[^/]{12}/;

// Targets echo what they were sent, above all in errors. These keep credentials out of the history.

/** Where a run may have been sent, and with what: an answer can come after an edit has replaced those. */
export function addressesOf({ target, gate }: Definition, run: Readonly<ActiveRun>): Address[] {
  return [...run.formerAddresses, target, ...(gate ? [gate] : [])];
}

export function scrubLines(addresses: Address[], lines: string[]): string[] {
  const secrets = [...secretsIn(headersOf(addresses)), ...secretsInUrls(addresses, "credentials")];
  return lines.map((line) => without(secrets, line));
}

/** A result is data that the next run is given, so a header such as `X-Env: production` must not spoil it. */
export function scrubResult(addresses: Address[], result: unknown): unknown {
  const isCredential = ([name, value]: [string, string]): boolean =>
    CREDENTIAL_NAME.test(name) || value.length >= CREDENTIAL_LENGTH;
  const secrets = [...secretsIn(headersOf(addresses).filter(isCredential)), ...secretsInUrls(addresses, "credentials")];
  const scrub = (value: unknown): unknown => {
    if (typeof value === "string") return without(secrets, value);
    if (Array.isArray(value)) return value.map(scrub);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [without(secrets, key), scrub(entry)]));
  };
  return scrub(result);
}

/** An error often quotes the path as well, which for many webhooks is the secret. */
export function scrubError(addresses: Address[], error: string): string {
  const secrets = [...secretsIn(headersOf(addresses)), ...secretsInUrls(addresses, "all")];
  return shorten(without(secrets, error), LIMITS.errorLength);
}

/** Paths and the values of queries, as written and decoded. */
function secretsInUrls(addresses: Address[], which: "all" | "credentials"): string[] {
  const parts = addresses.flatMap(({ url }) => {
    const { pathname, search, searchParams } = new URL(url);
    const query = search.slice(1);
    const pairs = [...new URLSearchParams(query.replace(/[%+]/g, encodeURIComponent)), ...searchParams];
    const values = pairs.filter(([name]) => which === "all" || CREDENTIAL_NAME.test(name)).map(([, value]) => value);
    if (which === "all") return [pathname, query, ...values];
    return TOKEN_IN_PATH.test(pathname) ? [pathname, ...values] : values;
  });
  return parts.filter((part) => part.length >= SHORTEST_SECRET);
}

function headersOf(addresses: Address[]): [string, string][] {
  return addresses.flatMap(({ headers = {} }) => Object.entries(headers));
}

/** Each value, and what follows a scheme such as `Bearer`. */
function secretsIn(headers: [string, string][]): string[] {
  return headers
    .flatMap(([name, value]) => (PUBLIC_HEADER.test(name) ? [] : [value, value.replace(/^\w+ +/, "")]))
    .filter((secret) => secret.length >= SHORTEST_SECRET);
}

function without(secrets: string[], text: string): string {
  const whole = secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return secrets.reduce(withoutCutEnd, whole).replace(BELFRY_CREDENTIAL, REDACTED);
}

/** An excerpt may have been cut in the middle of a secret. */
function withoutCutEnd(text: string, secret: string): string {
  if (!text.endsWith("…")) return text;
  const head = secret.slice(0, 4);
  for (let at = text.indexOf(head, text.length - secret.length); at >= 0; at = text.indexOf(head, at + 1)) {
    if (secret.startsWith(text.slice(at, -1))) return `${text.slice(0, at)}${REDACTED}…`;
  }
  return text;
}
