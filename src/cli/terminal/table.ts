import { createRequire } from "node:module";
import { paint, printable, type Styled } from "./output.ts";

export type Cell = string | number | null | undefined | Styled;

/** Prints aligned columns. A list passes its headings as the first row. */
export function sayTable(rows: Cell[][], leastWidths: number[] = []): void {
  const cells = rows.map((row) => row.map(measure));
  const widths = [...leastWidths];
  for (const row of cells)
    for (const [column, { width }] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width);
  const lines = cells.map((row) =>
    row
      .map((cell, column) => paint(cell) + " ".repeat((widths[column] ?? 0) - cell.width))
      .join("  ")
      .trimEnd(),
  );
  console.log(lines.join("\n"));
}

export function headings(...names: string[]): Cell[] {
  return names.map((name) => ({ text: name.toUpperCase(), color: "dim" }));
}

/** Prints a label and a value a line, leaving out what has no value. */
export function sayFields(fields: Record<string, Cell | false>): void {
  const given = Object.entries(fields).filter(([, value]) => value || value === 0);
  sayTable(given.map(([label, value]) => [{ text: label, color: "dim" }, value as Cell]));
}

function measure(cell: Cell): Styled & { width: number } {
  const { text, color }: Styled = typeof cell === "object" && cell !== null ? cell : { text: String(cell ?? "-") };
  const shown = printable(text.replace(/\s*\n\s*/g, " "));
  return { text: shown, color, width: widthOf(shown) };
}

/** Loading string-width takes a tenth of a command's time, and most tables are all ASCII. */
function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : createRequire(import.meta.url)("string-width").default(text);
}
