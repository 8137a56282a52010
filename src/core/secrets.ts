import { type Definition, REDACTED } from "../contract/definition.ts";
import { isRecord, shorten } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";

/** Anything shorter is no credential, and would match innocent text. */
const SHORTEST_SECRET = 8;
const PUBLIC_HEADER = /^(accept.*|user-agent|cache-control)$/i;
const BELFRY_CREDENTIAL = /\b(?:brt_|bfk_|whsec_)[\w+/=-]{20,}/g;

/** Targets echo what they were sent, above all in errors. This keeps credentials out of the history. */
export function scrub<Value>(definition: Definition, value: Value): Value {
  return without(headerSecrets(definition), value) as Value;
}

/** An error often quotes the path as well, which for many webhooks is the secret. */
export function scrubError(definition: Definition, error: string): string {
  const paths = [definition.target, definition.gate].flatMap((address) => {
    if (!address) return [];
    const { pathname, search } = new URL(address.url);
    return [pathname, search.slice(1)].filter((part) => part.length >= SHORTEST_SECRET);
  });
  return shorten(without([...headerSecrets(definition), ...paths], error) as string, LIMITS.errorLength);
}

/** Each value, and what follows a scheme such as `Bearer`. */
function headerSecrets({ target }: Definition): string[] {
  return Object.entries(target.headers)
    .flatMap(([name, value]) => (PUBLIC_HEADER.test(name) ? [] : [value, value.replace(/^\w+ +/, "")]))
    .filter((secret) => secret.length >= SHORTEST_SECRET);
}

function without(secrets: string[], value: unknown): unknown {
  if (typeof value === "string") {
    return secrets
      .reduce((text, secret) => text.replaceAll(secret, REDACTED), value)
      .replace(BELFRY_CREDENTIAL, REDACTED);
  }
  if (Array.isArray(value)) return value.map((entry) => without(secrets, entry));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => without(secrets, entry) as [string, unknown]));
}
