import { afterAll, expect, test } from "vitest";
import { BelfryError, createClient } from "../../src/client/index.ts";
import { ROUTES } from "../../src/contract/routes.ts";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";

const [belfry, receiver] = await Promise.all([startBelfry(), startReceiver()]);
const { client } = belfry;
const yearly = { cron: "0 0 29 2 *", target: { url: receiver.endpoint().url } };

afterAll(() => Promise.all([belfry.stop(), receiver.stop()]));

/** A client whose first requests reach Belfry, but whose answers are lost on the way back. */
function losingAnswers(count) {
  const sent = [];
  const lossy = async (url, init) => {
    const response = await fetch(url, init);
    if (sent.push(url) <= count) throw new TypeError("fetch failed");
    return response;
  };
  return { sent, client: createClient({ url: belfry.url, token: belfry.token, fetch: lossy }) };
}

test("every route has a method of its name", () => {
  expect(Object.keys(ROUTES).filter((name) => typeof client[name] !== "function")).toEqual([]);
});

test("a subscription with an awkward id is registered, changed, steered and deleted", async () => {
  const name = { agent: "life", id: "a/b ?#%2F é" };
  expect(await client.putSubscription(name, yearly)).toMatchObject({ ...name, state: "active" });
  expect(await client.patchSubscription(name, { objective: "brief" })).toMatchObject({ objective: "brief" });
  expect(await client.pause(name, { reason: "audit" })).toMatchObject({ pause: { reason: "audit" } });
  expect(await client.resume(name)).toMatchObject({ override: "resumed" });
  expect(await client.reset(name)).toMatchObject({ override: null });
  await client.deleteSubscription(name);
  await expect(client.getSubscription(name)).rejects.toMatchObject({ code: "not_found", status: 404 });
});

test("iteration and changes to a whole agent go through every page", async () => {
  const ids = ["a", "b", "c", "d", "e"];
  await client.declare("paged", { defaults: yearly, subscriptions: ids.map((id) => ({ id })) });
  const listed = await Array.fromAsync(client.subscriptions({ agent: "paged", limit: 2 }));
  expect(listed.map(({ id }) => id).sort()).toEqual(ids);
  expect((await client.pauseAgent("paged")).sort()).toEqual(ids);
  expect(await Array.fromAsync(client.agents())).toContainEqual(expect.objectContaining({ agent: "paged", paused: 5 }));
  expect((await client.deleteAgent("paged")).sort()).toEqual(ids);
});

test("watchRun follows a run to its end, and runs pages through the history", async () => {
  const name = await client.putSubscription({ agent: "history", id: "job" }, yearly);
  for (let count = 0; count < 3; count++) {
    const { run } = await client.trigger(name);
    expect((await Array.fromAsync(client.watchRun(run))).at(-1).status).toBe("completed");
  }
  expect(await Array.fromAsync(client.runs(name, { limit: 2 }))).toHaveLength(3);
});

test("a refusal is a BelfryError that names the field", async () => {
  const error = await client.putSubscription({ agent: "a", id: "b" }, { ...yearly, timeZone: "UTC" }).catch((e) => e);
  expect(error).toBeInstanceOf(BelfryError);
  expect(error).toMatchObject({ code: "invalid_request", status: 400, errors: [{ field: "timeZone" }] });
});

test("a trigger whose answer is lost is repeated, and still makes one run", async () => {
  const name = await client.putSubscription({ agent: "lossy", id: "trigger" }, { ...yearly, overlap: "allow" });
  const lossy = losingAnswers(2);
  const { run } = await lossy.client.trigger(name);
  expect(lossy.sent).toHaveLength(3);
  expect((await client.listRuns(name)).runs.map(({ id }) => id)).toEqual([run.id]);
});

test("a delete whose answer is lost succeeds", async () => {
  const name = await client.putSubscription({ agent: "lossy", id: "delete" }, yearly);
  await expect(losingAnswers(1).client.deleteSubscription(name)).resolves.toBeUndefined();
});

test("creating a key is never repeated", async () => {
  const created = losingAnswers(1).client.createKey({ name: "once", access: "read" });
  await expect(created).rejects.toMatchObject({ code: "unreachable" });
  expect(await Array.fromAsync(client.keys())).toHaveLength(1);
});

test.each(["", ".", ".."])("the id %j is refused before it can address the whole agent", async (id) => {
  const { sent, client: watched } = losingAnswers(0);
  await expect(watched.deleteSubscription({ agent: "life", id })).rejects.toMatchObject({ code: "invalid_request" });
  expect(sent).toEqual([]);
});

test("a name of the wrong shape is answered with the right one", async () => {
  await expect(client.getSubscription("life/job")).rejects.toThrow(/missing.*{ agent, id }/);
  await expect(client.getAgent({ agent: "life" })).rejects.toThrow(/an object.*named by text/);
});

test("an address may end in the API's version", async () => {
  expect((await createClient({ url: `${belfry.url}/v1/`, token: belfry.token }).overview()).channel).toBe("cron");
});

test("an address and a token are taken as people paste them, and a bad token is not quoted", async () => {
  const pasted = createClient({ url: ` ${belfry.url}/ `, token: `${belfry.token}\n` });
  expect((await pasted.overview()).caller.access).toBe("admin");
  expect(() => createClient({ url: "belfry.example.com", token: "t" })).toThrow(/https:\/\//);
  expect(() => createClient({ url: belfry.url, token: "hunter2\nmore" })).toThrow(/^(?!.*hunter2).*line break/s);
});

test("a page or a redirect from something else is named as such, and not followed", async () => {
  const page = receiver.endpoint(() => ({ body: "<html>Sign in</html>" }));
  const moved = receiver.endpoint(() => ({ status: 302, headers: { location: page.url } }));
  await expect(createClient({ url: moved.url, token: "t" }).overview()).rejects.toThrow(/a redirect to/);
  expect(page.requests).toEqual([]);
  await expect(createClient({ url: page.url, token: "t" }).overview()).rejects.toMatchObject({
    code: "unexpected_response",
  });
});

test("a call to a server that never answers ends at the timeout, or when it is aborted", async () => {
  const { url } = receiver.endpoint(() => new Promise(() => {}));
  await expect(createClient({ url, token: "t", timeoutMs: 50, retries: 0 }).health()).rejects.toThrow(/no answer in/);
  const signal = AbortSignal.timeout(50);
  await expect(createClient({ url, token: "t" }).health({ signal })).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a subscription that cannot be read is never passed over in silence", async () => {
  const broken = { agent: "a", id: "bad", error: "Damaged." };
  const { url } = receiver.endpoint(() => ({ body: { subscriptions: [], broken: [broken], nextCursor: null } }));
  const damaged = createClient({ url, token: "t" });
  await expect(Array.fromAsync(damaged.subscriptions())).rejects.toThrow(/a\/bad: Damaged/);
  const heard = [];
  await Array.fromAsync(damaged.subscriptions({}, { onBroken: (entry) => heard.push(entry) }));
  expect(heard).toEqual([broken]);
});
