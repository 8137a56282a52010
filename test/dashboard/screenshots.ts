// Fills a scheduler with sample subscriptions and real runs, and photographs every screen.
// Usage: npm run build && node test/dashboard/screenshots.ts FOLDER
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";
import { launchBrowser } from "./browser.ts";

const SIZES = { wide: { width: 1280, height: 860 }, narrow: { width: 390, height: 844 } };
const FAILURE = {
  status: "failed",
  error: "The ledger API answered 401: the access token has expired",
  logs: ["Fetching payouts since the last run", "Found 214 payouts in 3 pages", "Posting batch 1 of 5 to the ledger"],
};

const [folder = "."] = process.argv.slice(2);
const [belfry, receiver, browser] = await Promise.all([startBelfry(), startReceiver(), launchBrowser()]);
const { client } = belfry;

/** An engine that gives the answers in `script`, a letter each: completed, failed, skipped or waiting. */
function engine(script) {
  let count = 0;
  const { url } = receiver.endpoint(async () => {
    const letter = script[count++] ?? "c";
    await sleep(120 + ((count * 137) % 300));
    const usage = { tokens: 9000 + ((count * 1777) % 6000), usd: 0.11 + (count % 5) / 50 };
    const completed = { status: "completed", result: { items: 14, posted: true }, logs: ["Read 14 items"], usage };
    return { body: { c: completed, f: FAILURE, s: { status: "skipped" }, w: { status: "waiting" } }[letter] };
  });
  return { type: "engine", url };
}

/** Registers it with an interval of a second, and gives it its real schedule once the script has played. */
async function sample(agent, id, script, definition) {
  const target = engine(script);
  if (script) {
    const fast = { everySeconds: 1, maxRuns: script.length, overlap: "queue-all", catchUp: "all" };
    await client.putSubscription({ agent, id }, { ...fast, target, budget: definition.budget });
    while ((await client.getSubscription({ agent, id })).state !== "finished") await sleep(200);
    await sleep(700);
  }
  await client.putSubscription({ agent, id }, { ...definition, target });
}

async function fill() {
  const paris = { timezone: "Europe/Paris" };
  await Promise.all([
    sample("billing", "reconcile", "ccccccccscccccccccccfff", {
      name: "Reconcile payouts",
      description: "Matches yesterday's payouts against the ledger.",
      cron: "15 2 * * *",
      timezone: "America/New_York",
      budget: { per: "month", usd: 5, tokens: 500_000 },
      pauseAfterFailures: 5,
      payload: { accounts: ["eu", "us"] },
    }),
    sample("billing", "dunning", "cccccc", { name: "Chase unpaid invoices", cron: "7 9 * * 1", ...paris }),
    sample("digest", "morning", "cccccccccccc", { name: "Morning briefing", cron: "30 7 * * 1-5", ...paris }),
    sample("digest", "board", "ccw", { name: "Board report", cron: "20 9 L * *" }),
    sample("research", "papers", "cccfcccccccc", { name: "Scan new papers", cron: "7 */6 * * *" }),
    sample("support", "triage", "cscsscccscsc", { name: "Triage the inbox", cron: "*/15 * * * *" }),
    sample("support", "crm", "", { name: "Sync the CRM", everySeconds: 2700 }),
  ]);
  await client.pause({ agent: "billing", id: "dunning" }, { reason: "Waiting for the new invoice template." });
  await client.declare("research", { subscriptions: [{ id: "trends", cron: "0 25 * * *", target: engine("") }] });
}

async function photograph(screens) {
  for (const [size, viewport] of Object.entries(SIZES)) {
    for (const colorScheme of ["light", "dark"]) {
      const page = await browser.newPage({
        viewport,
        colorScheme,
        deviceScaleFactor: 2,
        timezoneId: "Europe/London",
        reducedMotion: "reduce",
      });
      for (const [name, [path, prepare]] of Object.entries(screens)) {
        await page.goto(belfry.url + path, { waitUntil: "networkidle" });
        await prepare?.(page);
        await page.waitForTimeout(400);
        // A taller window, since `fullPage` would leave the sticky bars in the middle of the picture.
        const height = await page.evaluate(() => document.documentElement.scrollHeight);
        if (name !== "dialog") await page.setViewportSize({ ...viewport, height });
        await page.screenshot({ path: join(folder, `${name}-${size}-${colorScheme}.png`) });
        await page.setViewportSize(viewport);
      }
      await page.close();
    }
  }
}

const signIn = `#token=${belfry.token}`;
const press = (name) => (page) => page.getByRole("button", { name }).first().click();
try {
  await photograph({ "sign-in": ["/"], empty: [`/?q=${signIn}`] });
  await fill();
  await photograph({
    list: [`/${signIn}`],
    failing: ["/subscription?agent=billing&id=reconcile", press(/^Failed/)],
    paused: ["/subscription?agent=billing&id=dunning", press("Run now")],
    dialog: ["/subscription?agent=digest&id=board", press("Backfill")],
    edit: ["/edit?agent=digest&id=morning", (page) => page.getByText("Missed ticks", { exact: true }).click()],
    new: [
      "/new",
      async (page) => {
        await press("Create subscription")(page);
        await page.getByLabel("Time zone", { exact: true }).fill("san");
      },
    ],
  });
} finally {
  await Promise.all([browser.close(), belfry.stop(), receiver.stop()]);
}
