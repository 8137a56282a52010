import { type Definition, REDACTED } from "../contract/definition.ts";
import { isRecord, shorten } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import type { ActiveRun, Address } from "./model.ts";

/** Anything shorter is no credential, and would match innocent text. */
const SHORTEST_SECRET = 8;
const PUBLIC_HEADER = /^(accept.*|user-agent|cache-control)$/i;
const BELFRY_CREDENTIAL = /\b(?:brt_|bfk_|whsec_)[\w+/=-]{20,}/g;
const CREDENTIAL_HEADER = /auth|key|token|secret|pass|cookie|sig|cred|session/i;
const CREDENTIAL_LENGTH = 16;

// Targets echo what they were sent, above all in errors. These keep credentials out of the history.

/** Where a run may have been sent, and with what: an answer can come after an edit has replaced those. */
export function addressesOf({ target, gate }: Definition, run: Readonly<ActiveRun>): Address[] {
  return [...run.formerAddresses, target, ...(gate ? [gate] : [])];
}

export function scrubLines(addresses: Address[], lines: string[]): string[] {
  const secrets = secretsIn(headersOf(addresses));
  return lines.map((line) => without(secrets, line));
}

/** A result is data that the next run is given, so a header such as `X-Env: production` must not spoil it. */
export function scrubResult(addresses: Address[], result: unknown): unknown {
  const secrets = secretsIn(
    headersOf(addresses).filter(([name, value]) => CREDENTIAL_HEADER.test(name) || value.length >= CREDENTIAL_LENGTH),
  );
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
  const paths = addresses.flatMap(({ url }) => {
    const { pathname, search } = new URL(url);
    return [pathname, search.slice(1)].filter((part) => part.length >= SHORTEST_SECRET);
  });
  return shorten(without([...secretsIn(headersOf(addresses)), ...paths], error), LIMITS.errorLength);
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
