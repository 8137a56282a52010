import { configure } from "safe-stable-stringify";
import { REDACTED } from "../contract/definition.ts";

/** `tokens`, a count, is not among them. */
const SECRET_NAMES =
  "pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret|signing)[-_]?key|authorization|cookies?|credentials?";
const SECRET_KEY = new RegExp(`(?:${SECRET_NAMES})$`, "i");
const SECRETS_IN_TEXT = [
  // password=hunter2, "apiKey": "sk-1", Authorization: Bearer abc
  new RegExp(
    `((?:${SECRET_NAMES})["']?\\s*[:=]\\s*)(?!\\[redacted])(?:"(?:[^"\\\\]|\\\\.)*"|'[^']*'|(?:Bearer |Basic )?[^\\s&]+)`,
    "gi",
  ),
  // postgres://app:hunter2@db
  /(:\/\/[^\s:/@]*:)[^\s/@]+(?=@)/g,
  // Query builders quote a failed statement with its parameters.
  /(Failed query: )(?!\[redacted])[\s\S]*?(?=\n\s+at |$)/g,
];

/** Survives circular references and BigInts. */
const stringify = configure({ deterministic: false });

/** One log line: text as it is, errors with their stacks, and anything else as JSON. */
export function formatLine(values: unknown[]): string {
  return values.map((value) => textOf(value, (_key, child) => plain(child))).join(" ");
}

/** The same line, with the values of keys such as `password` hidden. */
export function formatRedacted(values: unknown[]): string {
  const hide = (key: string, child: unknown): unknown => (SECRET_KEY.test(key) ? REDACTED : redact(plain(child)));
  // Text is joined first, because log("password:", password) puts the name and the value in two arguments.
  const parts = values.map((value) => textOf(value, hide));
  return redactText(parts.join(" "));
}

/** A value as it is after a trip through JSON. */
export function toJson(value: unknown): unknown {
  return JSON.parse(stringify(value, (_key, child) => plain(child)) ?? "null");
}

function textOf(value: unknown, replacer: (key: string, child: unknown) => unknown): string {
  if (value instanceof Error) return describeError(value);
  return typeof value === "object" && value !== null ? (stringify(value, replacer) ?? "") : String(value);
}

function describeError(error: Error): string {
  const heading = String(error);
  const stack = error.stack?.includes(error.message) ? error.stack : heading;
  // "fetch failed" says nothing without its cause.
  return error.cause instanceof Error ? `${stack}\nCaused by ${error.cause}` : stack;
}

/** JSON would show these as `{}`. */
function plain(value: unknown): unknown {
  if (value instanceof Error) return describeError(value);
  if (value instanceof Map || value instanceof Headers) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

function redact(value: unknown): unknown {
  return typeof value === "string" ? redactText(value) : value;
}

function redactText(text: string): string {
  return SECRETS_IN_TEXT.reduce(
    (rest, secret) =>
      rest.replace(secret, (match, lead: string) => lead + (match[lead.length] === '"' ? `"${REDACTED}"` : REDACTED)),
    text,
  );
}
