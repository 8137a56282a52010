import { app } from "./api/app.ts";
import { warmUp } from "./api/warm-up.ts";
import { everyDirectory } from "./objects/peers.ts";
import { type Env, settingsOf } from "./settings.ts";
import { peersOf } from "./worker/peers.ts";

export { Dispatcher } from "./worker/dispatcher.ts";
export { Directory, Keyring, Lane, Notifier, Subscription } from "./worker/objects.ts";

warmUp();

const worker: ExportedHandler<Env> = {
  fetch(request, env, context) {
    const settings = settingsOf(env);
    return app.fetch(request, { settings, peers: peersOf(context, settings), now: Date.now });
  },

  async scheduled(_controller, env, context) {
    for (const shard of everyDirectory(peersOf(context, settingsOf(env)))) context.waitUntil(shard.sweep());
  },
};

export default worker;
