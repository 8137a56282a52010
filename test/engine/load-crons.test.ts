import { expect, test, vi } from "vitest";
import { loadCrons } from "../../src/engine/index.ts";
import { folderWith } from "../cli/project.ts";

const JOB = 'export default { schedule: "@daily", handler() {} };';

test("a file's name is its job's id, and a file that fails stops no other", async () => {
  const dir = await folderWith({
    "good.mjs": JOB,
    "cafe\u0301.mjs": JOB,
    "throws.mjs": 'throw new Error("DATABASE_URL is not set");',
    "bad-zone.mjs": JOB.replace("handler", 'timezone: "Nowhere", handler'),
    "helper.mjs": "export const help = 1;",
    "twin.js": JOB,
    "twin.mjs": JOB,
    "_shared.mjs": "throw 1;",
    "good.test.mjs": "throw 1;",
    "types.d.ts": "",
    "README.md": "",
    "lib/deep.mjs": "throw 1;",
  });
  expect(await loadCrons(dir)).toEqual({
    good: expect.objectContaining({ schedule: "@daily" }),
    "caf\u00e9": expect.objectContaining({ schedule: "@daily" }),
    throws: { loadError: "throws.mjs: DATABASE_URL is not set" },
    "bad-zone": { loadError: expect.stringMatching(/^bad-zone.mjs: timezone: /) },
    helper: { loadError: expect.stringContaining("no default export") },
    twin: { loadError: expect.stringContaining("twin.js and twin.mjs have the same id") },
  });
});

test("a copy beside its original is rejected, and never imported", async () => {
  const copies = [
    " copy",
    " copy 2",
    " 2",
    " (1)",
    " (copy)",
    " - Copy",
    " - Copy (2)",
    ".bak",
    "_BACKUP_1234",
    "_LOCAL_1234",
    ".sync-conflict-20270104-080000-ABCDEFG",
    " (Ada's conflicted copy 2027-01-04)",
  ].map((suffix) => `db${suffix}`);
  const jobs = ["db", "db-backup", "db_backup", "db_backup_2027", "db-2", "db2", "db-copy", "ad copy"];
  const dir = await folderWith(Object.fromEntries([...copies, ...jobs].map((id) => [`${id}.ts`, ""])));
  const importModule = vi.fn(async () => ({ default: { schedule: "@daily", handler() {} } }));
  const crons = await loadCrons(dir, { importModule });
  for (const id of copies) expect(crons[id].loadError).toContain(`${id}.ts looks like a copy of db`);
  for (const id of jobs) expect(crons[id]).toHaveProperty("handler");
  expect(importModule).toHaveBeenCalledTimes(jobs.length);
});

test("a file that never finishes loading is rejected", async ({ onTestFinished }) => {
  const dir = await folderWith({ "stuck.mjs": "" });
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const importModule = () => new Promise(() => vi.advanceTimersByTime(30_000));
  expect(await loadCrons(dir, { importModule })).toEqual({
    stuck: { loadError: expect.stringContaining("after 30 s") },
  });
});

test("a missing folder is an error, not a folder without jobs", async () => {
  await expect(loadCrons("no/such/folder")).rejects.toThrow(/Cannot read the folder of jobs/);
});
