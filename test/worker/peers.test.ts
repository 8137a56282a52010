import { expect, test } from "vitest";
import { settingsOf } from "../../src/settings.ts";
import { peersOf } from "../../src/worker/peers.ts";

// The local runtime has no jurisdictions and no overloads, so these are held against stand-ins for its namespaces.
function peersWith(env, invoke) {
  const namespace = (jurisdiction?) => ({
    jurisdiction: namespace,
    getByName: (_name, options) => ({ invoke: async () => invoke({ jurisdiction, ...options }) }),
  });
  return peersOf({ exports: new Proxy({}, { get: () => namespace() }) }, settingsOf(env));
}

test("a channel's jurisdiction and location hint apply to every kind of object", async () => {
  const peers = peersWith({ JURISDICTION: "EU", LOCATION_HINT: "weur" }, (placement) => placement);
  const objects = [
    peers.subscription({ agent: "a", id: "b" }),
    peers.directory(0),
    peers.lane("a", "k"),
    peers.notifier("url"),
    peers.keyring(),
  ];
  for (const object of objects) expect(await object.get()).toEqual({ jurisdiction: "eu", locationHint: "weur" });
});

test.for([
  ["get", { retryable: true }, 2],
  ["get", { retryable: true, overloaded: true }, 1],
  ["get", {}, 1],
  ["trigger", { retryable: true }, 1],
])("%s that fails with %j is tried %i times", async ([method, flags, expected]) => {
  let tries = 0;
  const peers = peersWith({}, () => {
    tries += 1;
    throw Object.assign(new Error("reset"), flags);
  });
  await expect(peers.subscription({ agent: "a", id: "b" })[method]()).rejects.toThrow("reset");
  expect(tries).toBe(expected);
});
