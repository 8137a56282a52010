import { expect, test } from "vitest";
import { shorten } from "../../src/contract/json.ts";
import { scrubError, scrubLines, scrubResult } from "../../src/core/secrets.ts";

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

test("a URL's credentials are removed wherever they are echoed, and its plain parts stay in results and logs", () => {
  const hooks = [
    { url: "https://example.com/api/digest?token=open%2Bsesame&customer=customer-1234" },
    { url: "https://example.com/hooks/T0a1B2c3D4e5" },
  ];
  const echo = "open+sesame open%2Bsesame /hooks/T0a1B2c3D4e5 /api/digest customer-1234";
  const scrubbed = "[redacted] [redacted] [redacted] /api/digest customer-1234";
  expect(scrubResult(hooks, { echo })).toEqual({ echo: scrubbed });
  expect(scrubLines(hooks, [echo])).toEqual([scrubbed]);
  expect(scrubError(hooks, echo)).toBe("[redacted] [redacted] [redacted] [redacted] [redacted]");
});
