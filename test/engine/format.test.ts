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
  [["Authorization:", "Bearer", "abc.def"], "Authorization: [redacted] [redacted]"],
  [["token", "Bearer", "abc.def", "expired"], "token [redacted] [redacted] expired"],
  [["bad credentials", "Failed query:", "select 'hunter2'"], "bad credentials Failed query: [redacted]"],
  [[{ url: "/x?access_token=abc", n: 1 }], '{"url":"/x?access_token=[redacted]","n":1}'],
  [["postgres://app:hunter2@db/main"], "postgres://app:[redacted]@db/main"],
  [["Failed query: select * from users where email = $1\nparams: ada@example.com"], "Failed query: [redacted]"],
  [["Authorization: Token S1\nHost: a"], "Authorization: [redacted]\nHost: a"],
  [['Authorization: Digest user="a", response="S1"'], "Authorization: [redacted]"],
  [[{ head: "Cookie: a=1; session=S1", n: 1 }], '{"head":"Cookie: [redacted]","n":1}'],
  [["postgres://app:Zx/9+S1@db/app"], "postgres://app:[redacted]@db/app"],
  [["postgres://app:12/S1@db redis://:p@S1@cache"], "postgres://app:[redacted]@db redis://:[redacted]@cache"],
  [["https://S1@github.com/x"], "https://[redacted]@github.com/x"],
  [["https://S1:x-oauth-basic@github.com/x"], "https://[redacted]@github.com/x"],
  [[[["Authorization", "Bearer S1"]]], '[["Authorization","[redacted]"]]'],
  [['[["Authorization","Bearer S1"]]'], '[["Authorization","[redacted]"]]'],
  [[{ name: "X-Api-Key", value: "S1" }], '{"name":"X-Api-Key","value":"[redacted]"}'],
  [
    [{ apiKeys: ["S1"], passwords: ["S2"], DB_PASS: 1 }],
    '{"apiKeys":"[redacted]","passwords":"[redacted]","DB_PASS":"[redacted]"}',
  ],
  [["apiKeys: [ 'S1', 'S2' ] Map { 'token' => 'S3' }"], "apiKeys: [redacted] Map { 'token' => [redacted] }"],
  [["apiKey", "S1 S2", "sent"], "apiKey [redacted] sent"],
  [["Using the API key", "S1"], "Using the API key [redacted]"],
  [[{ tokens: 1200 }, "tokens: 1200"], '{"tokens":1200} tokens: 1200'],
])("the app's log shows %j as %s", (values, line) => {
  expect(formatRedacted(values)).toBe(line);
});

test.each([
  [["passed: 3, bypass=on, PWD=/srv"]],
  [["https://host:8080/@user", "http://[::1]:80/@a", "https://host/?to=ada@example.com", "ssh://git@host/x"]],
  [[{ url: "redis://cache:6379", mail: "ada@example.com" }]],
  [[{ error: "invalid_token", status: 401 }]],
  [["Could not refresh the token", { status: 503 }]],
])("the app's log shows %j as it is", (values) => {
  expect(formatRedacted(values)).toBe(formatLine(values));
});

// A pattern that took quadratic time would need minutes for these, and so run into the test's timeout.
test.each([
  ["Failed query: ", "\n"],
  ["", "://a:"],
  ["https://", "a:"],
  ["https://a:", "1"],
  ["password:", " "],
  ["password", "\\"],
  ["", "token=["],
  ["", 'cookie:"\\'],
])("a huge line of %j and many %j is no burden", (start, repeated) => {
  expect(formatRedacted([start + repeated.repeat(500_000)])).toBeTypeOf("string");
});

test("any value can be logged", () => {
  expect(formatLine([undefined, null, 1n, Symbol("s"), new Set([1]), new Map([["a", 1]])])).toBe(
    'undefined null 1 Symbol(s) [1] {"a":1}',
  );
  expect(formatLine([new Error("fetch failed", { cause: new Error("refused") })])).toMatch(
    /^Error: fetch failed\n.*Caused by Error: refused$/s,
  );
});

test("a value that holds itself, or throws when it is read, spoils no more than its own place", () => {
  const map = new Map();
  const list = [];
  map.set("self", map);
  list.push(list);
  const throwing = {
    get field() {
      throw new Error("x");
    },
  };
  for (const format of [formatLine, formatRedacted]) {
    expect(format([map, list, throwing, "end"])).toBe('{"self":"[Circular: 0]"} ["[Circular: 0]"] [unprintable] end');
  }
});
