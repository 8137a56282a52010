export const PERIOD_MS = 20_000;
export const CRON = "*/20 * * * * *";
export const ZONE = "Europe/Paris";

export interface Work {
  count: number;
  /** Where each tick posts. */
  url: string;
  /** The first tick that counts. */
  startAt: number;
  /** An empty folder for the contender's data. */
  dataDir: string;
}

/** Starts a scheduler and registers the work with it. The stack stops whatever it has started. */
export type Contender = (work: Work, stack: AsyncDisposableStack) => Promise<void>;
