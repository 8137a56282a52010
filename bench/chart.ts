interface Bar {
  count: number;
  title: string;
  ms: number;
}

const ROW = 24;
const LEFT = 120;
const WIDTH = 520;

/** A group of bars for each size of burst, each group on a linear scale of its own. */
export function chartOf(bars: Bar[]): string {
  const shapes: string[] = [];
  let y = 0;
  for (const [count, group] of Map.groupBy(bars, (bar) => bar.count)) {
    if (count === 1) continue;
    y += ROW * 1.5;
    shapes.push(
      `<text x="16" y="${y}" font-weight="600">p99 lateness, ${count.toLocaleString("en")} due at once</text>`,
    );
    const longest = Math.max(...group.map(({ ms }) => ms));
    for (const { title, ms } of group.toSorted((a, b) => a.ms - b.ms)) {
      y += ROW;
      const width = Math.max(Math.round((ms / longest) * WIDTH), 2);
      shapes.push(
        `<text x="16" y="${y}">${title}</text>`,
        `<rect x="${LEFT}" y="${y - 13}" width="${width}" height="16" rx="2" fill="${title === "Belfry" ? "#4f46e5" : "#a1a1aa"}"/>`,
        `<text x="${LEFT + width + 8}" y="${y}">${Math.round(ms).toLocaleString("en")} ms</text>`,
      );
    }
  }
  const size = `width="${LEFT + WIDTH + 90}" height="${y + ROW}"`;
  const style = 'font-family="system-ui, sans-serif" font-size="13" fill="#18181b"';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${style}>\n<rect ${size} fill="#fff"/>\n${shapes.join("\n")}\n</svg>\n`;
}
