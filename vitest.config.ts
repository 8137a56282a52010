import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";

// Keeps wrangler and miniflare off the network. Wrangler's banner asks the registry for a newer version.
process.env.WRANGLER_SEND_METRICS = "false";
process.env.WRANGLER_HIDE_BANNER = "true";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "node",
          include: ["test/**/*.test.ts"],
          exclude: ["test/inside-workerd/**"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 20_000, interval: 50 } },
        },
      },
      {
        plugins: [
          cloudflareTest({
            wrangler: { configPath: "./wrangler.toml" },
            miniflare: {
              bindings: {
                BELFRY_TOKEN: "test-admin-token-0123456789",
                BELFRY_SIGNING_KEY: "test-signing-key-0123456789",
                ALLOW_PRIVATE_TARGETS: "true",
              },
            },
          }),
        ],
        test: { name: "workers", include: ["test/inside-workerd/**/*.test.ts"], testTimeout: 60_000 },
      },
    ],
  },
});
