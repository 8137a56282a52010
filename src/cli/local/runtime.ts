import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { installedPath } from "../installation.ts";
import { withDirectFetch } from "./direct-fetch.ts";

export interface RuntimeOptions {
  /** 0, the default, takes any free port. */
  port?: number;
  /** Where the objects' databases and alarms are kept between runs. */
  dataDir: string;
  /** The Worker's vars and secrets. */
  vars: Record<string, string>;
  /** A bundle to run in place of Belfry's own. */
  workerPath?: string;
  /** Gets each line that the Worker logs. By default they are printed. */
  onLog?: (line: string) => void;
}

export interface Runtime {
  url: string;
  miniflare: Miniflare;
  stop(): Promise<void>;
}

interface WranglerConfig {
  name: string;
  compatibility_date: string;
  compatibility_flags: string[];
  assets: { directory: string };
  migrations: { new_sqlite_classes?: string[] }[];
}

/** Runs the scheduler on workerd, on 127.0.0.1, with the settings that wrangler.toml deploys it with. */
export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { port = 0, dataDir, vars, workerPath = installedPath("dist/worker.js"), onLog = console.log } = options;
  const wrangler = parse(await readFile(installedPath("wrangler.toml"), "utf8")) as unknown as WranglerConfig;
  const classes = wrangler.migrations.flatMap((migration) => migration.new_sqlite_classes ?? []);
  const { manifest, env } = withDirectFetch(await readFile(workerPath, "utf8"));
  const texts = Object.entries(vars).map(([name, value]) => [name, { type: "text", value }]);

  const miniflare = new Miniflare({
    host: "127.0.0.1",
    port,
    cf: false,
    telemetry: { enabled: false },
    enableDevRegistry: false,
    logRequests: false,
    resourcePersistencePath: resolve(dataDir),
    handleStructuredLogs: ({ message }: { message: string }) => onLog(message),
    workers: [
      {
        config: {
          name: wrangler.name,
          compatibilityDate: wrangler.compatibility_date,
          compatibilityFlags: wrangler.compatibility_flags,
          manifest: { ...manifest, modulesRoot: dirname(resolve(workerPath)) },
          assets: { directory: installedPath(wrangler.assets.directory), hasUserWorker: true },
          env: { ...env, ...Object.fromEntries(texts) },
          exports: Object.fromEntries(classes.map((name) => [name, { type: "durable-object", storage: "sqlite" }])),
        },
      },
    ],
  });

  try {
    const { origin } = await miniflare.ready;
    return { url: origin, miniflare, stop: () => miniflare.dispose() };
  } catch (error) {
    // Disposing repeats the error of a failed start.
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
