import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

/** Belfry's own package.json. */
export const manifest: { version: string; engines: { node: string }; devDependencies: { wrangler: string } } =
  require("belfry/package.json");

/** The path of a file that ships with Belfry, whether this code runs from the source or from dist. */
export function installedPath(path: string): string {
  return join(dirname(require.resolve("belfry/package.json")), path);
}
