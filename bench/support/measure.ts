import { setTimeout as delay } from "node:timers/promises";

export function percentile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(Math.ceil(values.length * fraction) - 1, 0)] ?? Number.NaN;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export async function timeMs(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of several calls, one after another. */
export async function medianMs(times: number, work: (index: number) => unknown): Promise<number> {
  const samples: number[] = [];
  for (let index = 0; index < times; index++) samples.push(await timeMs(() => work(index)));
  return median(samples);
}

export async function eachOf(count: number, atOnce: number, work: (index: number) => unknown): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
}

export function sleepUntil(time: number): Promise<void> {
  return delay(Math.max(time - Date.now(), 0));
}

export async function pollUntil(isDone: () => Promise<boolean>, mostMs = 600_000): Promise<void> {
  const deadline = Date.now() + mostMs;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error("The benchmark gave up waiting.");
    await delay(100);
  }
}

/** Prints rows as a Markdown table, as the docs hold them. */
export function printTable(title: string, rows: Record<string, string | number>[]): void {
  const cell = (value: string | number): string =>
    typeof value === "string"
      ? value
      : value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 0 });
  const columns = Object.keys(rows[0] ?? {});
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => Object.values(row).map(cell))];
  console.log(`\n### ${title}\n\n${lines.map((line) => `| ${line.join(" | ")} |`).join("\n")}`);
}
