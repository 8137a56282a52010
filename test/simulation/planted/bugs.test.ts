import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUGS } from "./bugs.ts";

// The hunt is too slow for every run, and an edit of the source must not quietly disarm one of its bugs.
test.for(BUGS)("there is one place to plant that $name", ({ file, original }) => {
  const source = readFileSync(new URL(`../../../src/${file}`, import.meta.url), "utf8");
  expect(source.split(original).length - 1).toBe(1);
});
