import { LIMITS } from "./limits.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function jsonBytes(value: unknown): number {
  return byteLength(JSON.stringify(value) ?? "");
}

/** Stops at the limit, so that no input can overflow the stack. */
export function nestsTooDeep(value: unknown, levelsLeft: number = LIMITS.nesting): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => nestsTooDeep(child, levelsLeft - 1));
}

/** Past 2^53 the parser drops digits, and 64-bit ids lie there. A round figure such as 6.022e23 had none to lose. */
export function holdsRoundedNumber(value: unknown): boolean {
  if (typeof value === "number")
    return Math.abs(value) > Number.MAX_SAFE_INTEGER && Number(value.toPrecision(10)) !== value;
  return typeof value === "object" && value !== null && Object.values(value).some(holdsRoundedNumber);
}

/** Cuts text to a length, and marks the cut. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

/** A result that is past the limits becomes an excerpt: work that was done must not fail for its size. */
export function boundedResult(result: unknown): unknown {
  if (nestsTooDeep(result)) return { truncated: true, excerpt: `Nested deeper than ${LIMITS.nesting} levels.` };
  if (jsonBytes(result) <= LIMITS.resultBytes) return result;
  return { truncated: true, excerpt: shorten(JSON.stringify(result), LIMITS.excerptLength) };
}

/** Equality of two JSON values, whatever the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const entries = Object.entries(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    entries.length === Object.keys(b).length &&
    entries.every(([key, value]) => Object.hasOwn(b, key) && sameJson(value, Reflect.get(b, key)))
  );
}
