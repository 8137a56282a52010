// The rules once more, second by second, sharing no code with src/.

const MINUTE = 60_000;
const formats = new Map();
const offsets = new Map();

export function offsetAt(instant, timeZone) {
  const minute = Math.floor(instant / MINUTE) * MINUTE;
  if (!formats.has(timeZone)) {
    formats.set(timeZone, new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" }));
    offsets.set(timeZone, new Map());
  }
  const known = offsets.get(timeZone);
  if (!known.has(minute)) known.set(minute, Date.parse(`${formats.get(timeZone).format(minute)}Z`) - minute);
  return known.get(minute);
}

/** A rule's fields are `{ text, values }`. Its `second` is null if it has five. */
export function cronText({ second, minute, hour, date, month, weekday }) {
  return [second, minute, hour, date, month, weekday].flatMap((field) => field?.text ?? []).join(" ");
}

export function matches(rule, wall) {
  const seconds = Math.floor(wall / 1000);
  if (rule.second && !rule.second.values.includes(seconds % 60)) return false;
  if (!rule.minute.values.includes(Math.floor(seconds / 60) % 60)) return false;
  if (!rule.hour.values.includes(Math.floor(seconds / 3600) % 24)) return false;
  const time = new Date(wall);
  const endsWithin = (days) => new Date(wall + days * 86_400_000).getUTCMonth() !== time.getUTCMonth();
  const [date, weekday] = [time.getUTCDate(), time.getUTCDay()];
  const byDate = rule.date.values.some((value) => value === date || (value === "L" && endsWithin(1)));
  const byWeekday = rule.weekday.values.some(
    (value) =>
      value === weekday || value === `${weekday}#${Math.ceil(date / 7)}` || (value === `${weekday}L` && endsWithin(7)),
  );
  const eitherWillDo = rule.date.text !== "*" && rule.weekday.text !== "*";
  return (
    rule.month.values.includes(time.getUTCMonth() + 1) && (eitherWillDo ? byDate || byWeekday : byDate && byWeekday)
  );
}

/** Exclusions are rules, or dates as text. */
export function isExcluded(instant, exclusions, timezone) {
  const wall = instant + offsetAt(instant, timezone);
  return exclusions.some((each) =>
    typeof each === "string" ? new Date(wall).toISOString().startsWith(each) : matches(each, wall),
  );
}

/** Watches the local clock from `from`, a whole minute before any clock change of interest, up to `to`. */
export function cronTicks(rule, { timezone, dst }, from, to) {
  const step = rule.second ? 1000 : MINUTE;
  const once = dst === "once" && new Set(rule.hour.values).size < 24;
  const ticks = new Set();
  let furthest = from + offsetAt(from, timezone) - step;
  for (let instant = from; instant <= to; instant += step) {
    const wall = instant + offsetAt(instant, timezone);
    for (let skipped = furthest + step; once && skipped < wall; skipped += step) {
      if (matches(rule, skipped)) ticks.add(instant + skipped - furthest - step);
    }
    if (!(once && wall <= furthest) && matches(rule, wall)) ticks.add(instant);
    furthest = Math.max(furthest, wall);
  }
  return [...ticks].sort((a, b) => a - b);
}
