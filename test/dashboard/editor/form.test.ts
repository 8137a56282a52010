import { expect, test } from "vitest";
import { checkDefinition } from "../../../src/contract/check-definition.ts";
import { definitionInput } from "../../../src/contract/schemas/definition.ts";
import { blankForm, formOf, suggestedId } from "../../../src/dashboard/editor/form.ts";
import { withControls } from "../../../src/dashboard/editor/plan.ts";
import { placeErrors, previewOf, readForm, withTargetType } from "../../../src/dashboard/editor/read-form.ts";

const NOW = Date.parse("2027-01-01T00:00:00Z");
const target = { url: "https://example.com/hook" };
const stored = (input) => checkDefinition({ target, ...input }, NOW).value;
const filled = (fields) => ({ ...blankForm({ agent: null, target: null }), "target.url": target.url, ...fields });

const EVERYTHING = {
  cron: "0 8 * * MON-FRI",
  everySeconds: null,
  at: null,
  timezone: "Europe/Paris",
  dst: "wall-clock",
  // The second pass of a repeated hour, with milliseconds: neither shows in the field.
  startAt: "2027-10-31T01:30:00.250Z",
  endAt: "2028-06-01T10:00:05.000Z",
  exclude: ["2027-12-25", "* 22-6 * * *"],
  target: { type: "langgraph", url: target.url, assistantId: "agent", headers: { "X-Key": "[redacted]" } },
  payload: { topics: ["a", 1, null] },
  objective: "briefing",
  name: "Morning",
  description: "Two\nlines\n",
  enabled: false,
  overlap: "queue-one",
  concurrencyKey: "model",
  concurrencyLimit: 4,
  catchUp: { policy: "all", windowSeconds: 90_061, limit: 3, graceSeconds: 45 },
  retry: { maxAttempts: 7 },
  timeoutSeconds: null,
  waitingTimeoutSeconds: 86_400,
  notify: { url: "https://example.com/alerts" },
  jitterSeconds: 90,
  maxRuns: 1000,
  pauseAfterFailures: 5,
  gate: { url: "https://example.com/gate" },
  budget: { per: "month", runs: 10, tokens: 1_000_000, usd: 0.05 },
  pacing: { minSeconds: 60, maxSeconds: 7200 },
};

test("the fullest example here has every setting of the API", () => {
  expect(Object.keys(EVERYTHING).sort()).toEqual(Object.keys(definitionInput.shape).sort());
});

test.each([
  ["every setting", EVERYTHING],
  ["only defaults", { cron: "@daily" }],
  ["an interval", { everySeconds: 300, payload: false }],
  ["one tick", { at: "2027-03-01T09:00:00.123+01:00", timezone: "Asia/Kolkata", payload: "" }],
])("a subscription with %s is saved as it was opened", (_, input) => {
  const before = stored(input);
  const { definition, errors } = readForm(formOf(before), before);
  expect(errors).toEqual([]);
  expect(stored(definition)).toEqual(before);
});

test("a new form that has only a URL gets the API's defaults", () => {
  expect(stored(readForm(filled({})).definition)).toEqual(stored({ cron: "30 8 * * *" }));
});

test("amounts, lengths of time and local times are read as people write them", () => {
  const typed = { "budget.usd": "$2.50", "budget.tokens": " 1,000,000", jitterSeconds: "2 min" };
  const form = filled({ ...typed, timezone: "Europe/Paris", endAt: "2027-07-01T12:00", exclude: "2027-12-25\r\n\n" });
  expect(readForm(form).definition).toMatchObject({
    budget: { per: "day", usd: 2.5, tokens: 1_000_000 },
    jitterSeconds: 120,
    endAt: "2027-07-01T10:00:00.000Z",
    exclude: ["2027-12-25"],
  });
});

test.each([
  ["budget.usd", "2,50"],
  ["budget.usd", "0,500"],
  ["maxRuns", "ten"],
  ["timeoutSeconds", "5 months"],
  ["payload", "{topic: 1}"],
  ["target.url", " "],
])("%s of %j is an error at that field", (field, text) => {
  expect(readForm(filled({ [field]: text })).errors).toEqual([{ field, message: expect.any(String) }]);
});

test("a week without a day is an error, and is not previewed", () => {
  const reading = readForm(filled({ plan: withControls(filled({}).plan, { mode: "weekly", weekdays: [] }) }));
  expect(reading.errors).toEqual([{ field: "cron", message: "Pick at least one day." }]);
  expect(previewOf(reading)).toBeNull();
});

test("a stored header's value survives its field being emptied, and a repeated header is an error", () => {
  const before = stored(EVERYTHING);
  const read = (...headers) => readForm({ ...formOf(before), headers }, before);
  expect(read(["X-Key", ""], ["", ""]).definition.target.headers).toEqual({ "X-Key": "[redacted]" });
  expect(read(["A", "1"], ["a", "2"]).errors).toEqual([{ field: "target.headers", message: '"a" is there twice.' }]);
});

test("another type of target gets its own default timeout, but keeps a chosen one", () => {
  const asEngine = (input) => stored(readForm(withTargetType(formOf(stored(input)), "engine")).definition);
  expect(asEngine({ cron: "@daily" }).timeoutSeconds).toBe(3600);
  expect(asEngine({ cron: "@daily", timeoutSeconds: 20 }).timeoutSeconds).toBe(20);
});

test.each([
  [{ exclude: "2027-12-25\nChristmas" }, "exclude"],
  [{ headers: [["Host", "example.org"]] }, "target.headers"],
  [{ "pacing.minSeconds": "5m" }, "pacing.maxSeconds"],
  [{ "catchUp.limit": "1000" }, "catchUp.limit"],
  [{ "target.type": "langgraph" }, "target.assistantId"],
])("the server's refusal of %j is shown at %s", (fields, place) => {
  const { problem } = checkDefinition(readForm(filled(fields)).definition, NOW);
  expect(Object.keys(placeErrors(problem.errors))).toEqual([place]);
});

test("an id is suggested from the name, or else from the expression", () => {
  expect(suggestedId(filled({ name: " Résumé: every Monday! " }))).toBe("résumé-every-monday");
  expect(suggestedId(filled({}))).toBe("cron:30 8 * * *");
});
