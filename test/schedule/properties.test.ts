import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileSchedule } from "../../src/schedule/schedule.ts";
import { summarize } from "../../src/schedule/summary.ts";
import { checkTiming, shortestGapMs } from "../../src/schedule/timing.ts";
import { cronText, cronTicks, isExcluded, offsetAt } from "./brute-force.ts";
import { accepted, iso, NOW } from "./timings.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const runs = (numRuns) => ({ seed: 2027, numRuns });

/** Past clock changes, which no new zone data will move, and a few quiet instants. */
const MOMENTS = [
  ["America/New_York", "2024-03-10T07:00Z", "2024-11-03T06:00Z"],
  ["Europe/Berlin", "2024-03-31T01:00Z", "2024-10-27T01:00Z"],
  ["Europe/Dublin", "2024-03-31T01:00Z", "2024-10-27T01:00Z"],
  ["America/St_Johns", "2024-03-10T05:30Z", "2010-11-07T02:31Z"],
  ["Australia/Lord_Howe", "2024-10-05T15:30Z", "2024-04-06T15:00Z"],
  ["Pacific/Chatham", "2024-09-28T14:00Z", "2024-04-06T14:00Z"],
  ["Antarctica/Troll", "2024-03-31T01:00Z", "2024-10-27T01:00Z"],
  ["America/Santiago", "2024-09-08T04:00Z", "2024-04-07T03:00Z"],
  ["America/Havana", "2024-03-10T05:00Z", "2024-11-03T05:00Z"],
  ["America/Nuuk", "2024-03-31T01:00Z", "2024-10-27T01:00Z"],
  ["Africa/Cairo", "2024-04-25T22:00Z", "2024-10-31T21:00Z"],
  ["Pacific/Apia", "2011-12-30T10:00Z"],
  ["Asia/Kathmandu", "2024-02-29T18:15Z"],
  ["Pacific/Kiritimati", "2024-12-31T10:00Z"],
  ["Pacific/Pago_Pago", "2024-06-01T11:00Z"],
  ["UTC", "2024-02-29T00:00Z"],
].flatMap(([timezone, ...times]) => times.map((time) => ({ timezone, moment: Date.parse(time) })));

const between = (min, max) => fc.noBias(fc.integer({ min, max }));

function field(min, max, { wildcards, likely = [min, max], extras = [] }) {
  const size = max - min + 1;
  const range = (from, to, step) =>
    Array.from({ length: ((to - from + size) % size) + 1 }, (_, index) => ((from - min + index) % size) + min).filter(
      (_, index) => index % step === 0,
    );
  const value = fc.oneof(between(min, max), fc.constantFrom(...likely));
  const item = fc.oneof(
    value.map((only) => ({ text: `${only}`, values: [only] })),
    fc.tuple(value, value).map(([from, to]) => ({ text: `${from}-${to}`, values: range(from, to, 1) })),
    fc
      .tuple(value, value, between(1, 7))
      .map(([a, b, step]) => ({ text: `${a}-${b}/${step}`, values: range(a, b, step) })),
    between(2, size).map((step) => ({ text: `*/${step}`, values: range(min, max, step) })),
    ...extras.map((extra) => extra.map((text) => ({ text, values: [text] }))),
  );
  const list = fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => ({
    text: items.map(({ text }) => text).join(),
    values: items.flatMap(({ values }) => values),
  }));
  const wildcard = fc.constant({ text: "*", values: range(min, max, 1) });
  return fc.oneof({ arbitrary: wildcard, weight: wildcards }, { arbitrary: list, weight: 4 });
}

const nthWeekday = fc.tuple(between(0, 6), fc.constantFrom("L", "#1", "#2", "#4", "#5")).map((parts) => parts.join(""));
const seconds = field(0, 59, { wildcards: 1 });
const ruleWith = (second) =>
  fc.record({
    second,
    minute: field(0, 59, { wildcards: 2 }),
    hour: field(0, 23, { wildcards: 1, likely: [23, 0, 1, 2, 3] }),
    date: field(1, 31, { wildcards: 10, extras: [fc.constant("L")] }),
    month: field(1, 12, { wildcards: 20 }),
    weekday: field(0, 6, { wildcards: 8, extras: [nthWeekday] }),
  });
const fiveFields = ruleWith(fc.constant(null));
const anyRule = ruleWith(fc.option(seconds, { freq: 2 }));

/** A window of up to `reach` either side of a moment, with exclusions and bounds that fall near it. */
function scene(reach) {
  return fc.constantFrom(...MOMENTS).chain(({ timezone, moment }) => {
    const near = fc
      .oneof(
        between(-reach, reach),
        between(-8, 8).map((quarters) => (quarters * HOUR) / 4),
      )
      .map((distance) => moment + distance);
    const date = near.map((instant) => iso(instant + offsetAt(instant, timezone)).slice(0, 10));
    const bound = fc.oneof({ arbitrary: fc.constant(null), weight: 5 }, near.map(iso));
    return fc.record({
      timezone: fc.constant(timezone),
      dst: fc.constantFrom("once", "once", "wall-clock"),
      startAt: bound,
      endAt: bound,
      exclusions: fc.array(fc.oneof(anyRule, anyRule, anyRule, date), { maxLength: 2 }),
      edges: fc.constant([moment - reach, moment + reach]),
      cuts: fc.tuple(near, near),
      most: between(0, 40),
    });
  });
}

/** Compares every method with a list of ticks to which bounds and exclusions have yet to be applied. */
function expectAgreement(kind, { exclusions, edges, cuts, most, ...settings }, candidates, anchor = 0) {
  const { startAt, endAt, timezone } = settings;
  const exclude = exclusions.map((each) => (typeof each === "string" ? each : cronText(each)));
  const schedule = compileSchedule({ cron: null, everySeconds: null, at: null, ...kind, ...settings, exclude }, anchor);
  const allows = (instant) =>
    !(instant < Date.parse(startAt) || instant > Date.parse(endAt) || isExcluded(instant, exclusions, timezone));
  const allowed = candidates.filter(allows);

  for (const [after, upTo] of [edges, cuts.toSorted((a, b) => a - b)]) {
    const ticks = allowed.filter((tick) => tick > after && tick <= upTo);
    expect(schedule.count(after, upTo)).toBe(ticks.length);
    expect(schedule.latest(after, upTo, most)).toEqual(ticks.slice(Math.max(0, ticks.length - most)));
    expect(schedule.allows(after)).toBe(allows(after));
    const stride = Math.ceil(ticks.length / 50) || 1;
    for (let index = 0; index < ticks.length; index += stride) {
      expect(schedule.next(ticks[index - 1] ?? after)).toBe(ticks[index]);
    }
    expect(schedule.next(ticks.at(-1) ?? after) ?? Infinity).toBeGreaterThan(upTo);
  }
}

test.each([
  ["five", fiveFields, 30 * HOUR, 700],
  ["six", ruleWith(seconds), 3 * HOUR, 200],
])("%s fields tick as a watched clock says, around clock changes", async (_, rules, reach, numRuns) => {
  await fc.assert(
    fc.property(rules, scene(reach), (rule, setting) => {
      expectAgreement({ cron: cronText(rule) }, setting, cronTicks(rule, setting, ...setting.edges));
    }),
    runs(numRuns),
  );
});

test("an interval keeps its phase through clock changes and exclusions", async () => {
  const periods = fc.oneof(between(1, 120), between(1, 100_000), fc.constantFrom(1, 900, 3600));
  await fc.assert(
    fc.property(periods, scene(3 * HOUR), between(0, DAY), (everySeconds, setting, age) => {
      const anchor = setting.edges[0] + HOUR - age;
      const ticks = [];
      const first = setting.startAt ? Date.parse(setting.startAt) : anchor + everySeconds * 1000;
      for (let tick = first; tick <= setting.edges[1]; tick += everySeconds * 1000) {
        if (tick > setting.edges[0]) ticks.push(tick);
      }
      expectAgreement({ everySeconds }, setting, ticks, anchor);
    }),
    runs(300),
  );
});

test("the shortest gap is never longer than a gap that occurs, and occurs itself when every day fires", async () => {
  await fc.assert(
    fc.property(fiveFields, (rule) => {
      fc.pre(checkTiming({ cron: cronText(rule) }, NOW).ok);
      const ticks = cronTicks(rule, { timezone: "UTC" }, NOW, NOW + 3 * DAY);
      const seen = Math.min(...ticks.slice(1).map((tick, index) => tick - ticks[index]));
      const gap = shortestGapMs(accepted({ cron: cronText(rule) }));
      if (cronText(rule).endsWith(" * * *")) expect(gap).toBe(seen);
      else expect(gap).toBeLessThanOrEqual(seen);
    }),
    runs(200),
  );
});

test("any text is refused, or gives a timing that passes again unchanged and has a summary", async () => {
  const scraps = [...'0159*?,-/#LWH@"  \n', "MON", "friday", "jan", "TZ=", "UTC", "* ", "* * ", "7", "32", "@daily"];
  const noise = fc.array(fc.constantFrom(...scraps), { maxLength: 3 }).map((parts) => parts.join(""));
  const texts = fc.tuple(anyRule.map(cronText), noise, between(0, 30)).map(([text, extra, position]) => {
    return text.slice(0, position) + extra + text.slice(position);
  });
  await fc.assert(
    fc.property(texts, (cron) => {
      const result = checkTiming({ cron }, NOW);
      if (!result.ok) return void expect(result.problem.errors[0].field).toBe("cron");
      expect(accepted(result.value)).toEqual(result.value);
      expect(summarize(result.value)).not.toMatch(/undefined|null|NaN|error|%s|, ,|^$/i);
    }),
    runs(3000),
  );
});
