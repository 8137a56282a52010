import { styleText } from "node:util";

export type Color = "red" | "green" | "yellow" | "cyan" | "dim" | "bold";

/** Text that is shown in a colour, where there is a terminal. */
export interface Styled {
  text: string;
  color?: Color;
}

const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Results, logs and names come from anywhere. Escaped, they cannot move the cursor or retitle the window. */
export function printable(text: string, keep = ""): string {
  return text.replace(CONTROLS, (control) =>
    keep.includes(control) ? control : `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function paint({ text, color }: Styled): string {
  return color ? styleText(color, text) : text;
}

export function say(text = "", color?: Color): void {
  console.log(paint({ text: printable(text, "\n\t"), color }));
}

/** To stderr, so that what is piped stays clean. */
export function warn(text: string): void {
  console.error(printable(text, "\n\t"));
}

export function sayJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

const QUIET_MS = 1000;
const PROGRESS_LINE_MS = 2000;

/** Says nothing about quick work. Then it keeps one line up to date on a terminal, or adds lines to a log. */
export async function withProgress<Value>(status: () => string, work: () => Promise<Value>): Promise<Value> {
  const { stderr } = process;
  const startedAt = Date.now();
  let clear = "";
  const timer = setInterval(
    () => {
      const elapsedMs = Date.now() - startedAt;
      if (elapsedMs < QUIET_MS) return;
      const line = printable(`${status()} (${Math.floor(elapsedMs / 1000)} s)`);
      if (stderr.isTTY) clear = "\r\u001b[K";
      stderr.write(stderr.isTTY ? clear + line : `${line}\n`);
    },
    stderr.isTTY ? 100 : PROGRESS_LINE_MS,
  );
  try {
    return await work();
  } finally {
    clearInterval(timer);
    stderr.write(clear);
  }
}

/** Gathers a list that may have many pages. */
export function collect<Item>(noun: string, source: AsyncIterable<Item>, most = Infinity): Promise<Item[]> {
  const items: Item[] = [];
  return withProgress(
    () => `Read ${items.length} ${noun}`,
    async () => {
      for await (const item of source) if (items.push(item) >= most) break;
      return items;
    },
  );
}
