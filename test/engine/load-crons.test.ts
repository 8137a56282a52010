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
