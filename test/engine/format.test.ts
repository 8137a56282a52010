import { expect, test } from "vitest";
import { formatLine, formatRedacted } from "../../src/engine/format.ts";

test.each([
  [[{ user: "ada", password: "hunter2" }], '{"user":"ada","password":"[redacted]"}'],
  [
    [{ db: { credentials: { user: "a" } }, OPENAI_API_KEY: 1 }],
    '{"db":{"credentials":"[redacted]"},"OPENAI_API_KEY":"[redacted]"}',
  ],
  [[new Headers({ authorization: "Bearer abc" })], '{"authorization":"[redacted]"}'],
  [["password:", "hunter2", "and more"], "password: [redacted] and more"],
  [['{"apiKey": "sk \\" 1", "n": 2}'], '{"apiKey": "[redacted]", "n": 2}'],
  [["Authorization: Bearer abc.def"], "Authorization: [redacted]"],
  [[{ url: "/x?access_token=abc", n: 1 }], '{"url":"/x?access_token=[redacted]","n":1}'],
  [["postgres://app:hunter2@db/main"], "postgres://app:[redacted]@db/main"],
  [["Failed query: select * from users where email = $1\nparams: ada@example.com"], "Failed query: [redacted]"],
  [[{ tokens: 1200 }, "tokens: 1200"], '{"tokens":1200} tokens: 1200'],
])("the app's log shows %j as %s", (values, line) => {
  expect(formatRedacted(values)).toBe(line);
});

test("any value can be logged", () => {
  expect(formatLine([undefined, null, 1n, Symbol("s"), new Set([1]), new Map([["a", 1]])])).toBe(
    'undefined null 1 Symbol(s) [1] {"a":1}',
  );
  expect(formatLine([new Error("fetch failed", { cause: new Error("refused") })])).toMatch(
    /^Error: fetch failed\n.*Caused by Error: refused$/s,
  );
});
