/** A line for the app's own log. Secrets in `message` are already hidden. */
export interface LogEntry {
  level: "info" | "warn" | "error";
  /** The job's id. Absent for what concerns the whole engine. */
  cron?: string;
  runId?: string;
  message: string;
}

export type Logger = (entry: LogEntry) => void;

/** One JSON object a line, which log collectors read as fields. */
export function logToConsole(entry: LogEntry): void {
  console[entry.level](JSON.stringify(entry));
}

/** A logger that fails must not change how a run ends, or keep that from being reported. */
export function neverThrowing(logger: Logger): Logger {
  return (entry) => {
    try {
      logger(entry);
    } catch {
      logToConsole(entry);
    }
  };
}
