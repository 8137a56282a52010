export const DAY_SECONDS = 86_400;
export const DAY_MS = DAY_SECONDS * 1000;

/** A date, in the terms that cron fields ask about. */
export interface CalendarDay {
  /** From 1. */
  month: number;
  date: number;
  /** From 0, for Sunday. */
  weekday: number;
  /** How many days of the month come after it. */
  daysLeft: number;
}

/** Days since 1970. Given a wall time (an instant plus its zone's offset), that is the local day. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

// Walks go from day to day, so most look-ups are for the same month as the one before.
let recent = monthAround(0);

export function calendarDay(day: number): CalendarDay {
  if (day < recent.first || day > recent.last) recent = monthAround(day);
  // 1 January 1970 was a Thursday.
  return {
    month: recent.month,
    date: day - recent.first + 1,
    weekday: modulo(day + 4, 7),
    daysLeft: recent.last - day,
  };
}

function monthAround(day: number): { month: number; first: number; last: number } {
  const date = new Date(day * DAY_MS);
  const month = date.getUTCMonth() + 1;
  return { month, first: day - date.getUTCDate() + 1, last: dayOf(date.setUTCMonth(month, 0)) };
}

/** Unlike `%`, never negative. */
export function modulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}
