const KIB = 1024;

/** Every bound that a user can meet. */
export const LIMITS = {
  agentLength: 64,
  idLength: 128,
  labelLength: 200,
  descriptionLength: 2000,
  expressionLength: 1000,
  exclusions: 500,
  /** Dates cost nothing to search past, but each expression does. */
  excludedExpressions: 25,
  urlLength: 2048,
  idempotencyKeyLength: 255,
  headers: 32,
  headerBytes: 8 * KIB,
  payloadBytes: 256 * KIB,
  requestBytes: 4 * KIB * KIB,
  nesting: 64,
  resultBytes: 64 * KIB,
  /** Fits a result even where JSON spends six bytes on each character. */
  excerptLength: 8 * KIB,
  errorLength: 4000,
  logLines: 500,
  logBytes: 64 * KIB,
  reportLines: 100_000,
  declarationSize: 250,
  activeRuns: 100,
  catchUpTicks: 100,
  backfillTicks: 10_000,
  maxAttempts: 25,
  concurrency: 1000,
  /** An alarm handler may run for 15 minutes, and a request has to end inside one. */
  requestSeconds: 840,
  durationSeconds: 10 * 366 * 86_400,
  historyDays: 30,
  lastYear: 2100,
  triggerAheadSeconds: 60,
  waitSeconds: 60,
  pageSize: 200,
  previewCount: 100,
  /** For a key with a shortest interval: changes in each such interval, and subscriptions in an agent. */
  boundKeyChanges: 20,
  boundKeySubscriptions: 20,
} as const;

export const HISTORY_MS = LIMITS.historyDays * 86_400_000;

export const DEFAULT_PAGE_SIZE = 50;
