// Loaded with --import. It plants the bug that PLANTED_BUG names as the module is loaded: no file is changed.
import { registerHooks } from "node:module";
import { BUGS } from "./bugs.ts";

const { file, original, planted } = BUGS.find(({ name }) => name === process.env.PLANTED_BUG);

registerHooks({
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context);
    if (!url.endsWith(`/src/${file}`)) return loaded;
    return { ...loaded, source: Buffer.from(loaded.source).toString().replace(original, planted) };
  },
});
