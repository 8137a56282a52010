import { ok, type Result, refuse } from "./contract/problems.ts";
import { type UrlRules, urlObjection } from "./contract/urls.ts";
import type { Deployment } from "./core/step.ts";

/** The Worker's secrets and vars. */
export interface Env {
  BELFRY_TOKEN?: string;
  BELFRY_SIGNING_KEY?: string;
  BELFRY_SIGNING_KEY_PREVIOUS?: string;
  CHANNEL?: string;
  JURISDICTION?: string;
  LOCATION_HINT?: string;
  PUBLIC_URL?: string;
  NOTIFY_URL?: string;
  ALLOW_PRIVATE_TARGETS?: string | boolean;
  ALLOWED_TARGET_HOSTS?: string | string[];
}

export interface Settings extends Deployment {
  adminToken: string;
  /** The current key first. */
  signingKeys: string[];
  urlRules: UrlRules;
  jurisdiction: string | null;
  locationHint: string | null;
}

const SHORTEST_SECRET = 16;

/** Trims, since a secret that was piped in from a file or a command ends in a newline. */
export function settingsOf(env: Env): Settings {
  const text = (value: unknown): string | null => String(value ?? "").trim() || null;
  const signingKey = text(env.BELFRY_SIGNING_KEY);
  const previousKey = text(env.BELFRY_SIGNING_KEY_PREVIOUS);
  return {
    adminToken: text(env.BELFRY_TOKEN) ?? "",
    signingKeys: signingKey ? [signingKey, ...(previousKey ? [previousKey] : [])] : [],
    channel: text(env.CHANNEL) ?? "cron",
    jurisdiction: text(env.JURISDICTION)?.toLowerCase() ?? null,
    locationHint: text(env.LOCATION_HINT)?.toLowerCase() ?? null,
    publicUrl: text(env.PUBLIC_URL)?.replace(/\/+$/, "") ?? null,
    notifyUrl: text(env.NOTIFY_URL),
    urlRules: {
      allowPrivate: /^(true|1)$/i.test(text(env.ALLOW_PRIVATE_TARGETS) ?? ""),
      allowedHosts: (text(env.ALLOWED_TARGET_HOSTS) ?? "")
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    },
  };
}

/** The API refuses everything until this passes, so that a slip shows at once and not when an alert goes missing. */
export function checkSettings({ adminToken, signingKeys, publicUrl, notifyUrl, urlRules }: Settings): Result<null> {
  const secrets = { BELFRY_TOKEN: adminToken, BELFRY_SIGNING_KEY: signingKeys[0] ?? "" };
  const faults = Object.entries(secrets)
    .filter(([, secret]) => secret.length < SHORTEST_SECRET)
    .map(([name]) => {
      const command = `openssl rand -hex 32, then npx wrangler secret put ${name}`;
      return `Set the secret ${name} to at least ${SHORTEST_SECRET} random characters: ${command}.`;
    });
  for (const [name, url] of Object.entries({ PUBLIC_URL: publicUrl, NOTIFY_URL: notifyUrl })) {
    if (url === null) continue;
    const isWhole = /^https?:\/\//i.test(url) && URL.canParse(url);
    const objection = isWhole ? name === "NOTIFY_URL" && urlObjection(url, urlRules) : "Must be a whole https URL.";
    if (objection) faults.push(`${name}: ${objection}`);
  }
  return faults.length > 0 ? refuse("not_configured", faults.join(" ")) : ok(null);
}
