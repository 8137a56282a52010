import { REDACTED } from "../contract/definition.ts";
import { isRecord } from "../contract/json.ts";

const HEADER_NAMES = "authorization|cookies?";
/** How a secret's name ends. A bare `tokens` is a count, and a bare `PWD` is a folder. */
const NAMES = [
  HEADER_NAMES,
  "(?:pass(?:word|wd|phrase)|secret|credential)s?",
  "(?<!by|com)pass|[-_]pwd",
  "token|(?:api|access|auth|refresh)[-_]?tokens",
  "(?:api|access|private|secret|signing)[-_ ]?keys?",
].join("|");
const SECRET_NAME = new RegExp(`(?:${NAMES})(?: ?[:=] ?)?$`, "i");
const SCHEME = /^(?:Bearer|Basic|Token) ?$/i;

/** Between a name and its value: `=`, `:`, a Map's `=>`, or the comma of a quoted pair. */
const SEPARATOR = String.raw`(?:\\*["']?\s*(?:=>|:|=(?!>))\s*|["'],\s*(?=(?:"[^"]*"|'[^']*')\s*]))(?!\s|\\*["']?\[redacted])`;
const ENCLOSED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?|\[[^\]]*[^\s&]*`;

/** Each hides what follows its first group. A failed match must not scan on past the next start: lines can be huge. */
const SECRETS_IN_TEXT = [
  // Authorization: Token abc, Cookie: a=1; session=abc
  new RegExp(`((?:${HEADER_NAMES})${SEPARATOR})(?:${ENCLOSED}|.+)`, "gi"),
  // password=hunter2, "apiKey": "sk-1"
  new RegExp(String.raw`((?:${NAMES})${SEPARATOR})(?:${ENCLOSED}|(?:Bearer |Basic |Token )?[^\s&]+)`, "gi"),
  // postgres://app:p@s/s@db, up to the URL's last @. In https://host:8080/@user, the colon starts a port.
  /(:\/\/[^\s:/?#",[]*:)(?!(?<=(?:http|ws)s?:\/\/[^:]*:)\d+[/?#,])(?:(?!:\/\/|"[,}\]])\S)+(?=@)/gi,
  // A user with no password is a token. Web APIs take one there with a password too: https://sk_1:x@host
  /(:\/\/)(?!git@)(?:(?<=https?:\/\/)[^\s/?#",]+|[^\s:/?#",]+)(?=@)/gi,
  // Query builders quote a failed statement with its parameters.
  /(Failed query: )(?!\[redacted])[\s\S]*?(?=\n[ \t]+at |$)/g,
];

export function redactText(text: string): string {
  return SECRETS_IN_TEXT.reduce(
    (rest, secret) =>
      rest.replace(secret, (match, lead: string) => lead + (match[lead.length] === '"' ? `"${REDACTED}"` : REDACTED)),
    text,
  );
}

/** Hides each item that the one before it names: a header's pair, or the arguments of log("apiKey", key). */
export function redactList(items: unknown[]): unknown[] {
  return items.map((item, index) => {
    const before = items[index - 1];
    const isAfterScheme = typeof before === "string" && SCHEME.test(before) && isSecretName(items[index - 2]);
    const label = isAfterScheme ? items[index - 2] : before;
    // What follows "Could not refresh the token" is no token if it is an error, a count or another label.
    const mayBeValue = typeof item === "string" && !/: ?$/.test(item);
    return isSecretName(label) && (mayBeValue || !label.trim().includes(" ")) ? REDACTED : item;
  });
}

/** Hides one level of a value, as a replacer for JSON does. */
export function redactField(key: string, value: unknown): unknown {
  if (isSecretName(key)) return REDACTED;
  if (typeof value === "string") return redactText(value);
  if (Array.isArray(value)) return redactList(value);
  const isSecretPair = isRecord(value) && "value" in value && isSecretName(value.name ?? value.key);
  return isSecretPair ? { ...value, value: REDACTED } : value;
}

function isSecretName(name: unknown): name is string {
  return typeof name === "string" && SECRET_NAME.test(name);
}
