import * as fc from "fast-check";

const EDGES = [
  ...[
    null,
    true,
    0,
    -1,
    1,
    0.5,
    60,
    2 ** 31,
    2 ** 53,
    1e308,
    [],
    {},
    [null],
    { url: "" },
    { url: "http://" },
    { per: "day", usd: 1e300 },
  ],
  ...[
    "",
    " ",
    "\0",
    "\ud800",
    "__proto__",
    "constructor",
    "0 0 30 2 *",
    "0 0 1 1 *",
    "CRON_TZ=",
    "Asia/Tokyo",
    "completed",
    "all",
  ],
  ...["1970-01-01T00:00:00Z", "2100-12-31T23:59:59-23:59", "0000-00-00T00:00:00Z", ["2027-12-25"], ["* * * * *"]],
  JSON.parse('{"__proto__":{"polluted":true},"constructor":1}'),
];

/** Any JSON, with the values that tend to break things made likely. */
export const awkwardValue = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...EDGES) },
  fc.jsonValue({ maxDepth: 3 }),
);

/** The base, with up to three of these fields made awkward. */
export function objectWith(fields, base) {
  if (fields.length === 0) return fc.constant(base);
  const changes = fc.array(fc.tuple(fc.constantFrom(...fields), awkwardValue), { maxLength: 3 });
  return changes.map((entries) => ({ ...base, ...Object.fromEntries(entries) }));
}
