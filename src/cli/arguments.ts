import { readFileSync, readSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import { messageOf } from "../client/errors.ts";
import { readSeconds } from "../contract/duration.ts";
import { UsageError } from "./exit.ts";
import type { Address } from "./session.ts";

/** An agent's name has no slash, so the first one divides. */
export function toAddress(text: string): Address {
  const slash = text.indexOf("/");
  return slash < 0 ? { agent: text } : { agent: text.slice(0, slash), id: text.slice(slash + 1) };
}

export function toNumber(text: string): number {
  if (!/^\s*\d+(\.\d+)?\s*$/.test(text)) throw new InvalidArgumentError("Give a plain number, such as 12 or 2.5.");
  return Number(text);
}

export function toCount(text: string): number {
  if (!/^\s*[1-9]\d*\s*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

export function toPort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

export function toSeconds(text: string): number {
  const seconds = readSeconds(text);
  if (seconds !== null) return seconds;
  throw new InvalidArgumentError("Give seconds, or a time with the units s, m, h and d, such as 90s or 1h30m.");
}

export function toList(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Adds `Name: value` to the earlier headers. The error does not repeat the value, which may be a credential. */
export function toHeaders(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = text.match(/^\s*([^\s:=]+)\s*:(.*)$/s) ?? [];
  if (name === undefined || value === undefined) throw new UsageError('Write a header as "Name: value".');
  return { ...earlier, [name]: value.trim() };
}

/** JSON itself, `@file`, or `@-` for standard input. */
export function toJson(text: string): unknown {
  return text.startsWith("@") ? readJson(text.slice(1)) : parseJson(text, "The payload");
}

/** `-` is standard input. */
export function readJson(path: string): unknown {
  const source = path === "-" ? "Standard input" : path;
  const bytes = path === "-" ? readStandardInput() : readFileSync(path);
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(
      `${source} is not UTF-8 text. Save it as UTF-8. In PowerShell, use export --output in place of >.`,
    );
  }
  return parseJson(text, source);
}

/** Node has made a pipe non-blocking by now, so `readFileSync` would fail as soon as the writer fell behind. */
function readStandardInput(): Buffer {
  const chunks: Buffer[] = [];
  const buffer = Buffer.alloc(65_536);
  for (;;) {
    try {
      const length = readSync(0, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      // Commander's parsers cannot await, so this sleeps.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(
      `${source} is not JSON. ${messageOf(error)}. JSON has double quotes, and no comments or trailing commas.`,
    );
  }
}
