/** The body of the signed request that starts a run. A gate gets the same with the type `run.gate`. */
export interface Delivery<Payload = unknown> {
  type: "run.due" | "run.gate";
  runId: string;
  attempt: number;
  channel: string;
  agent: string;
  /** The subscription's id. */
  trigger: string;
  idempotencyKey: string;
  concurrencyKey: string | null;
  schedule: {
    cron: string | null;
    timezone: string;
    objective: string | null;
    scheduledAt: string;
    firedAt: string;
    catchup: boolean;
    manual: boolean;
  };
  payload: Payload;
  timeoutSeconds: number | null;
  /** The last completed run. */
  previous: { scheduledAt: string; result: unknown } | null;
  /** For engines: where to post reports, with a bearer token that is good for this run alone. */
  callback?: { url: string; token: string };
}

/** The body of the signed POST to an engine's `cancelUrl`. */
export interface Cancellation {
  type: "run.cancel";
  runId: string;
  agent: string;
  trigger: string;
  reason: string;
}

export interface GateAnswer {
  fire: boolean;
  /** Replaces the run's payload. */
  payload?: unknown;
}

const ALERT_TYPES = [
  "subscription.failing",
  "subscription.recovered",
  "subscription.missed",
  "subscription.waiting",
  "subscription.paused",
  "subscription.budget_spent",
] as const;

export type AlertType = (typeof ALERT_TYPES)[number];

/** An event for `notify.url`, signed with the agent's secret. */
export interface Alert {
  id: string;
  type: AlertType;
  at: string;
  channel: string;
  agent: string;
  subscription: string;
  runId: string | null;
  /** The run in the dashboard, or else its subscription. For a summary, the list. */
  link: string;
  /** One line that ends in the link, escaped for Slack. */
  text: string;
}

/** Stands for the alerts that came too fast to be sent one by one. Signed with the secret of `agent`. */
export interface AlertSummary extends Omit<Alert, "type"> {
  type: "summary";
  count: number;
  counts: Partial<Record<AlertType, number>>;
  examples: Pick<Alert, "type" | "agent" | "subscription">[];
}
