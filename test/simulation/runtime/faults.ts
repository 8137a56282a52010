/** The chance of each fault, each time that it could happen. */
export const NO_FAULTS = {
  crash: 0,
  eviction: 0,
  storageError: 0,
  earlyAlarm: 0,
  lateAlarm: 0,
  doubledAlarm: 0,
  lostAlarm: 0,
  lateTimer: 0,
  failedCall: 0,
  slowCall: 0,
  /** Not a chance: the longest that an ordinary message takes. */
  latencyMs: 0,
};

/** Each storm has only some kinds of fault, since a frequent kind hides what a rare one would do. */
export function randomFaults(random, intensity) {
  const upTo = (most) => (random.chance(0.6) ? most * intensity * random.fraction() : 0);
  return {
    crash: upTo(0.04),
    eviction: upTo(1),
    storageError: upTo(0.01),
    earlyAlarm: upTo(0.2),
    lateAlarm: upTo(0.2),
    doubledAlarm: upTo(0.2),
    lostAlarm: upTo(0.03),
    lateTimer: upTo(0.1),
    failedCall: upTo(0.2),
    slowCall: upTo(0.1),
    latencyMs: random.span(200),
  };
}

export function injected(what) {
  return new Error(`injected: ${what}`);
}

/** Any other error is a bug in Belfry. Takes an error, or the text of one that was logged. */
export function isInjected(error) {
  return String(error).includes("injected: ");
}
