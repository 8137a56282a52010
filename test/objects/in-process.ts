import { setImmediate as nextTurn } from "node:timers/promises";
import { app } from "../../src/api/app.ts";
import { createDispatch } from "../../src/dispatch/dispatch.ts";
import { transmit } from "../../src/dispatch/wire.ts";
import { Crowds } from "../../src/objects/crowds.ts";
import { DirectoryHost } from "../../src/objects/directory.ts";
import { KeyringHost } from "../../src/objects/keyring.ts";
import { LaneHost } from "../../src/objects/lane.ts";
import { NotifierHost } from "../../src/objects/notifier.ts";
import { SubscriptionHost } from "../../src/objects/subscription/host.ts";
import { settingsOf } from "../../src/settings.ts";
import { Storage } from "../simulation/runtime/storage.ts";
import { SIGNING_KEY, TOKEN } from "../support/belfry.ts";

const HOSTS = {
  subscription: SubscriptionHost,
  directory: DirectoryHost,
  lane: LaneHost,
  notifier: NotifierHost,
  keyring: KeyringHost,
};

/**
 * The API and every object in this process, over SQL that can be dumped and loaded. The clock stands at `now`, no
 * timer fires, and alarms ring only when asked. `answer` stands for every target.
 */
export function belfryOver(dump, now, answer) {
  const settings = settingsOf({ BELFRY_TOKEN: TOKEN, BELFRY_SIGNING_KEY: SIGNING_KEY });
  const objects = new Map();
  const sent = [];
  const fetch = async (request) => answer(sent[sent.push({ url: request.url, body: await request.json() }) - 1]);
  const peers = {
    subscription: ({ agent, id }) => stub(`subscription ${agent}/${id}`),
    directory: (shard) => stub(`directory ${shard}`),
    lane: (agent, key) => stub(`lane ${agent}/${key}`),
    notifier: (url) => stub(`notifier ${url}`),
    keyring: () => stub("keyring"),
    dispatcher: () => createDispatch(settings, fetch),
  };
  const stub = (name) =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          async (...args) =>
            objectOf(name).host[method](...args),
      },
    );

  function objectOf(name) {
    if (objects.has(name)) return objects.get(name);
    const storage = new Storage();
    for (const statement of dump[name] ?? []) storage.sql(statement);
    const host = new HOSTS[name.split(" ")[0]]({
      settings,
      peers,
      crowds: new Crowds(),
      transmit: (request, cues) => transmit(fetch, request, cues),
      now: () => belfry.now,
      setTimer: () => () => {},
      keepAlive() {},
      log() {},
      setAlarm() {},
      sql: (...args) => storage.sql(...args),
      transaction: (work) => storage.transaction(work),
    });
    return objects.set(name, { storage, host }).get(name);
  }

  /** Nothing here does I/O, so a few turns of the event loop see all work to its end. */
  async function settle() {
    for (let turn = 0; turn < 20; turn++) await nextTurn();
  }

  const belfry = {
    now,
    sent,
    async api(method, path, body?, token = TOKEN) {
      const init = { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
      const response = await app.request(`https://belfry.example.com${path}`, init, {
        settings,
        peers,
        now: () => belfry.now,
      });
      await settle();
      return response.json();
    },
    async ring(name) {
      objectOf(name).host.alarm(belfry.now);
      await settle();
    },
    dump: () =>
      Object.fromEntries(
        [...objects].map(([name, { storage }]) => [name, statementsOf(storage)]).filter(([, all]) => all.length > 0),
      ),
  };
  return belfry;
}

function statementsOf(storage) {
  return storage
    .sql("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    .flatMap(({ type, name, sql }) => {
      const literal = (value) => storage.sql("SELECT quote(?) AS text", value)[0].text;
      const rows = type === "table" ? storage.sql(`SELECT * FROM ${name}`) : [];
      return [sql, ...rows.map((row) => `INSERT INTO ${name} VALUES (${Object.values(row).map(literal).join(", ")})`)];
    });
}
