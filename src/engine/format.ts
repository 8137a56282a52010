import { configure } from "safe-stable-stringify";
import { redactField, redactList, redactText } from "./secrets.ts";

/** Survives circular references and BigInts. */
const stringify = configure({ deterministic: false });

type Replacer = (key: string, child: unknown) => unknown;

/** One log line: text as it is, errors with their stacks, and anything else as JSON. It never throws. */
export function formatLine(values: unknown[]): string {
  return values.map((value) => textOf(value, (_key, child) => plain(child))).join(" ");
}

/** The same line, with the values of keys such as `password` hidden. */
export function formatRedacted(values: unknown[]): string {
  const parts = redactList(values).map((value) => textOf(value, (key, child) => redactField(key, plain(child))));
  // Once more as a whole, because log("Failed query:", sql) spreads one text over two arguments.
  return redactText(parts.join(" "));
}

/** A value as it is after a trip through JSON. */
export function toJson(value: unknown): unknown {
  return JSON.parse(jsonOf(value, (_key, child) => plain(child)) ?? "null");
}

function textOf(value: unknown, replacer: Replacer): string {
  try {
    if (value instanceof Error) return describeError(value);
    return typeof value === "object" && value !== null ? (jsonOf(value, replacer) ?? "") : String(value);
  } catch {
    // A getter, toJSON or toString of the app's threw. What it threw may be no safer to read.
    return "[unprintable]";
  }
}

function jsonOf(value: unknown, replacer: Replacer): string | undefined {
  // A cycle is found by identity, so a Map that holds itself must turn into the same copy each time.
  const copies = new Map<unknown, unknown>();
  return stringify(value, (key, child) => {
    const replaced = replacer(key, child);
    if (typeof replaced !== "object" || replaced === child) return replaced;
    if (!copies.has(child)) copies.set(child, replaced);
    return copies.get(child);
  });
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
