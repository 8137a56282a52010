import { expect, test } from "vitest";
import { shorten } from "../../src/contract/json.ts";
import { scrubError, scrubResult } from "../../src/core/secrets.ts";

const headers = { authorization: "Bearer open-sesame", "x-env": "production" };
const addresses = [{ url: "https://example.com/", headers }];

test("a secret is removed from an excerpt that was cut in its middle", () => {
  expect(scrubError(addresses, shorten("Unknown token open-sesame in production", 22))).toBe(
    "Unknown token [redacted]…",
  );
});

test("a result loses credentials, but not a word that some other header happens to hold", () => {
  const result = { cursor: "production/42", seen: ["Bearer open-sesame"] };
  expect(scrubResult(addresses, result)).toEqual({ cursor: "production/42", seen: ["[redacted]"] });
});
