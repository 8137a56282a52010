import { build } from "esbuild";

await build({
  entryPoints: { worker: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  format: "esm",
  target: "es2024",
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*"],
});
