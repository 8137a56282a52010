// npm run bench -- [lateness] [cost] [growth] [soak] [width] [worker] [--sizes 1,100] [--only belfry,bullmq] [--bursts 5]
import { cpus } from "node:os";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sizes: { type: "string", default: "1,100,1000" },
    only: { type: "string" },
    bursts: { type: "string", default: "5" },
    chart: { type: "string" },
  },
});

const PARTS: Record<string, () => Promise<void>> = {
  lateness: async () =>
    (await import("./lateness.ts")).lateness({
      sizes: values.sizes.split(",").map(Number),
      only: values.only?.split(","),
      bursts: Number(values.bursts),
      chart: values.chart,
    }),
  cost: async () => (await import("./cost.ts")).cost(),
  growth: async () => (await import("./growth.ts")).growth(),
  soak: async () => (await import("./soak.ts")).soak(),
  width: async () => (await import("./width.ts")).width(),
  worker: async () => (await import("./worker.ts")).worker(),
};

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, the local runtime`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part "${name}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  await part();
}
