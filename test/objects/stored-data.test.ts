import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Database, FormatError } from "../../src/objects/database.ts";
import { Storage } from "../simulation/runtime/storage.ts";
import { belfryOver } from "./in-process.ts";

const FIXTURES = new URL("fixtures/", import.meta.url);

describe.for(readdirSync(FIXTURES))("the data in %s", (file) => {
  const { now, key, callback, reads, objects } = JSON.parse(readFileSync(new URL(file, FIXTURES), "utf8"));
  const open = () => belfryOver(objects, now, () => Response.json({ status: "completed" }));

  test("reads as it did when it was written", async () => {
    const { api } = open();
    for (const [path, reply] of Object.entries(reads)) expect(await api("GET", path)).toMatchObject(reply);
    expect((await api("GET", "/v1/overview", undefined, key)).caller).toMatchObject({ name: "viewer", agent: "shop" });
  });

  test("goes on with all that was under way", async () => {
    const belfry = open();
    belfry.now += 60_000;
    expect(
      (await belfry.api("POST", new URL(callback.url).pathname, { status: "completed" }, callback.token)).logs,
    ).toEqual(["asked"]);
    // Three times, since a Notifier sends one alert on each.
    const withAlarms = Object.keys(objects).filter((name) => !/^(directory|keyring)/.test(name));
    for (const name of [...withAlarms, ...withAlarms, ...withAlarms]) await belfry.ring(name);

    const sent = belfry.sent.map(({ body }) =>
      body.text ? body.type : `${body.idempotencyKey}, attempt ${body.attempt}`,
    );
    expect(sent.sort()).toEqual([
      "hourly@2027-01-04T12:00:00.000Z, attempt 2",
      "retrying@2027-01-03T00:00:00.000Z#1, attempt 1",
      "retrying@2027-01-03T01:00:00.000Z#1, attempt 1",
      "retrying@2027-01-03T02:00:00.000Z#1, attempt 1",
      "retrying@2027-01-04T11:30:00.000Z, attempt 2",
      "subscription.failing",
      "subscription.missed",
      "subscription.paused",
      "waiter@2027-01-04T11:30:00.000Z, attempt 1",
    ]);
  });
});

describe("a migration", () => {
  const FIRST = ["CREATE TABLE notes (text TEXT)"];
  const SECOND = ["ALTER TABLE notes ADD COLUMN length INTEGER", "UPDATE notes SET length = length(text)"];

  function withOneNote() {
    const storage = new Storage();
    const platform = { sql: (...args) => storage.sql(...args), transaction: (work) => storage.transaction(work) };
    const open = (...migrations) => new Database(platform, migrations);
    const database = open(FIRST);
    database.write(() => database.all("INSERT INTO notes VALUES ('kept')"));
    return open;
  }

  test("runs once, when the data is first read", () => {
    const open = withOneNote();
    for (const _ of [1, 2])
      expect(open(FIRST, SECOND).all("SELECT * FROM notes")).toEqual([{ text: "kept", length: 4 }]);
  });

  test("that fails halfway changes nothing", () => {
    const open = withOneNote();
    expect(() => open(FIRST, SECOND, ["UPDATE nowhere SET x = 1"]).all("SELECT * FROM notes")).toThrow("nowhere");
    expect(open(FIRST).all("SELECT * FROM notes")).toEqual([{ text: "kept" }]);
  });

  test("keeps an older release from reading or writing what it does not know", () => {
    const open = withOneNote();
    open(FIRST, SECOND).all("SELECT 1");
    expect(() => open(FIRST).all("SELECT * FROM notes")).toThrow(FormatError);
    expect(() => open(FIRST).write(() => {})).toThrow("has format 2");
  });
});
