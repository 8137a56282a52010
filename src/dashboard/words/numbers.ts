import type { Usage } from "../../contract/run.ts";

export function numberText(count: number): string {
  return count.toLocaleString("en");
}

/** `1 run`, `1,200 runs`. */
export function counted(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A run often costs less than a cent. */
export function dollarsText(usd: number): string {
  return usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: usd < 0.1 ? 4 : 2 });
}

/** `1,200 tokens · $0.04` */
export function usageText({ runs, tokens, usd }: Usage & { runs?: number }): string {
  const parts = [
    runs !== undefined && counted(runs, "run"),
    tokens !== undefined && counted(tokens, "token"),
    usd !== undefined && dollarsText(usd),
  ];
  return parts.filter(Boolean).join(" · ");
}
