import { expect, test } from "vitest";
import { appendLog, EMPTY_LOG, linesOf } from "../../src/core/log.ts";

const logOf = (...batches) =>
  linesOf(batches.reduce((log, [lines, offset]) => appendLog(log, lines, offset), EMPTY_LOG));

test.for([
  ["new batches are appended", [[["a"]], [["b", "c"]]], ["a", "b", "c"]],
  ["a batch that repeats, even late, adds nothing", [[["a"]], [["b"]], [["a"]]], ["a", "b"]],
  [
    "a status page that shows the whole log adds only its end",
    [[["a"]], [["a", "b"]], [["a", "b", "c"]]],
    ["a", "b", "c"],
  ],
  [
    "with offsets, equal lines are all kept",
    [
      [["a"], 0],
      [["a"], 1],
      [["a", "b"], 1],
    ],
    ["a", "a", "b"],
  ],
  [
    "lines that never came are counted",
    [
      [["a"], 0],
      [[], 4],
    ],
    ["a", "… 3 more lines were not kept"],
  ],
  [
    "64 KB are counted in bytes, and nothing is kept after them",
    [[["a", "é".repeat(33_000)]], [["b"]]],
    ["a", "… 2 more lines were not kept"],
  ],
])("%s", ([, batches, lines]) => {
  expect(logOf(...batches)).toEqual(lines);
});
