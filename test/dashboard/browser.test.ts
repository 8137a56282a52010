import { afterAll, describe, expect, test } from "vitest";
import { PAGES } from "../../src/contract/pages.ts";
import { hrefOf, subscriptionRoute } from "../../src/dashboard/shell/routes.ts";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";
import { launchBrowser } from "./browser.ts";
import { flawsOf, visit } from "./visitor.ts";

const YEARLY = "15 2 29 2 *";
const FAILURE = { status: "failed", error: "The ledger refused the batch", logs: ["Read 214 payouts", "Posting"] };

// Not in a hook, whose time limit an install of Chromium would pass.
const browser = await launchBrowser();
const [belfry, receiver] = await Promise.all([startBelfry(), startReceiver()]);
afterAll(() => Promise.all([browser.close(), belfry.stop(), receiver.stop()]));

const open = (path, token = belfry.token) => visit(browser, `${belfry.url}${path}#token=${token}`);
const pathOf = (name) => hrefOf(subscriptionRoute(name));

/** A subscription that does not tick during the test, with an engine that answers `report`. */
async function subscribe(agent, id, report = { status: "completed" }, definition = {}) {
  const engine = receiver.endpoint(() => ({ body: report }));
  const target = { type: "engine", url: engine.url };
  await belfry.client.putSubscription({ agent, id }, { cron: YEARLY, target, ...definition });
  return { agent, id, engine };
}

async function runOnce(name, status) {
  const { run } = await belfry.client.trigger(name);
  await expect.poll(async () => (await belfry.client.getRun(run)).status).toBe(status);
  return run;
}

describe("serving", () => {
  test.each(Object.values(PAGES))("%s is a page with a strict Content-Security-Policy", async (path) => {
    const { status, headers } = await fetch(belfry.url + path, { redirect: "manual" });
    expect([status, headers.get("content-type")]).toEqual([200, expect.stringContaining("text/html")]);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(headers.get("content-security-policy")).not.toContain("unsafe");
  });

  test("every other path reaches the Worker, also from a browser's address bar", async () => {
    const { page } = await visit(browser, belfry.url);
    const statuses = [];
    for (const path of ["/health", "/v1/subscriptions", "/nowhere"]) {
      const response = await page.goto(belfry.url + path);
      statuses.push([response.status(), /json/.test(response.headers()["content-type"])]);
    }
    expect(statuses.join(" ")).toBe("200,true 401,true 404,true");
  });
});

describe("signing in", () => {
  test("a wrong token is refused at its field, and the right one is kept until signing out", async () => {
    const { page, field, press, noteOf } = await visit(browser, belfry.url);
    await field("Token").fill("not-the-token");
    await press("Sign in");
    await noteOf("Token").toContain("not valid");
    expect(await flawsOf(page)).toEqual([]);
    await field("Token").fill(` ${belfry.token} `);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Subscriptions" }).waitFor();
    await page.reload();
    await press("Sign out");
    await field("Token").waitFor();
    expect(await page.evaluate(() => localStorage.length)).toBe(0);
  });

  test("a read key sees no controls, and is signed out when it is revoked", async () => {
    const name = await subscribe("readers", "report", FAILURE);
    await runOnce(name, "failed");
    const key = await belfry.client.createKey({ name: "viewer", access: "read", agent: "readers" });
    const { page, rows, textOf, noteOf } = await open("/", key.key);
    const controls = page.locator("main .button");
    await textOf(rows("Subscriptions")).toContain("Failing");
    expect([page.url(), await page.title()]).toEqual([`${belfry.url}/`, "(1 failing) Subscriptions · Belfry"]);
    expect(await controls.count()).toBe(0);
    await page.getByRole("link", { name: "report" }).click();
    await page.getByRole("link", { name: "View run" }).click();
    await textOf(rows("Runs")).toContain("Read 214 payouts");
    expect(await controls.allInnerTexts()).toEqual(["View run"]);

    await belfry.client.deleteKey(key.id);
    await page.clock.fastForward(15_000);
    await noteOf("Token").toContain("revoked");
  });
});

describe("the editor", () => {
  test("from an empty list, a weekly schedule is built, run, read in its failure, and paused", async () => {
    const engine = receiver.endpoint(() => ({ body: FAILURE }));
    const { key } = await belfry.client.createKey({ name: "on-call", access: "write", agent: "billing" });
    const { page, field, press, confirm, region, rows, textOf, toasts } = await open("/", key);
    await page.getByRole("link", { name: "Build a schedule" }).click();
    await field("Name").fill("Weekly payouts");
    await field("Weekly").check();
    await field("Thursday").check();
    await field("Time").fill("09:00");
    await press("Move to :07");
    await field("Time zone").fill("pari");
    await page.getByRole("option", { name: "Europe/Paris" }).click();
    expect(await field("Cron expression").inputValue()).toBe("7 9 * * 1,4");
    await textOf(region("Preview")).toMatch(/Monday and Thursday \(Europe\/Paris\)(.*?(Mon|Thu) .*?09:07){5}/s);
    await field("Engine").check();
    await field("URL").fill(engine.url);
    await field("Objective").fill("payouts");
    await field("Payload").fill('{"region": "eu"}');
    await press("Create subscription");

    await page.getByRole("button", { name: "Run now" }).dblclick();
    await textOf(toasts).toMatch(/Weekly payouts failed\s+The ledger refused the batch/);
    await rows("Runs")
      .getByRole("button", { name: /^Failed/ })
      .click();
    await textOf(rows("Runs")).toContain("Read 214 payouts\nPosting");
    expect(engine.requests.map(({ body }) => body)).toMatchObject([
      { payload: { region: "eu" }, schedule: { cron: "7 9 * * 1,4", timezone: "Europe/Paris", objective: "payouts" } },
    ]);

    await press("Pause");
    await page.keyboard.type("The ledger is down");
    await confirm("Pause");
    await textOf(region("Condition")).toMatch(/Paused by on-call.*The ledger is down/s);
    expect((await belfry.client.getSubscription({ agent: "billing", id: "weekly-payouts" })).state).toBe("paused");
    expect(await flawsOf(page)).toEqual([]);
  });

  test("errors appear at their field, in a fold too, and a taken id overwrites nothing", async () => {
    const taken = await subscribe("errors", "taken");
    const { page, field, press, noteOf } = await open("/new?agent=errors");
    await field("Cron expression").fill("0 25 * * *");
    await noteOf("Cron expression").toContain('"25"');
    // The next preview never answers: the error of the last one must not outlive its correction.
    await page.route("**/v1/preview", () => {});
    await field("Cron expression").fill("5 6 L * *");
    expect([await field("Monthly").isChecked(), await field("Time").inputValue()]).toEqual([true, "06:05"]);
    await field("Id").fill("taken");
    await field("URL").fill(taken.engine.url);
    await press("Create subscription");
    await noteOf("Id").toContain('already has a subscription "taken"');
    expect((await belfry.client.getSubscription(taken)).cron).toBe(YEARLY);

    await field("Id").fill("free");
    await page.getByText("Timeouts", { exact: true }).click();
    await field("Timeout").fill("2h");
    await page.getByText("Timeouts", { exact: true }).click();
    await press("Create subscription");
    await noteOf("Timeout").toContain("A webhook must answer within");
    await expect.poll(() => field("Timeout").evaluate((input) => input === document.activeElement)).toBe(true);
    await field("Time zone").fill("lis");
    expect(await flawsOf(page)).toEqual([]);
  });

  test("a key that is bound to a LangGraph target and an interval schedules within both", async () => {
    const target = {
      type: "langgraph",
      url: "https://example.com",
      assistantId: "agent",
      headers: { "X-Key": "secret" },
    };
    const bounds = { agent: "bound", target, minIntervalSeconds: 3600 };
    const { key } = await belfry.client.createKey({ name: "bound", access: "write", ...bounds });
    const { field, press, noteOf, textOf, toasts } = await open("/new", key);
    await field("Id").fill("reminder");
    expect(await field("URL").isDisabled()).toBe(true);
    await field("Interval").check();
    await field("Every").fill("45");
    await press("Create subscription");
    await noteOf("Every").toContain("3600");
    await field("Once").check();
    await field("Date and time").fill("2090-07-01T09:00");
    await field("Time zone").fill("Asia/Kolkata");
    await press("Create subscription");
    await textOf(toasts).toContain("Created reminder");
    const saved = await belfry.client.getSubscription({ agent: "bound", id: "reminder" }, { secrets: true });
    expect(saved).toMatchObject({ target, at: "2090-07-01T03:30:00.000Z" });
  });

  test("editing a declared subscription warns, notes a clock change, and keeps a secret header", async () => {
    const target = { url: "https://example.com/hook", headers: { Authorization: "Bearer a-long-secret" } };
    const entry = {
      id: "night",
      cron: "30 2 * * *",
      timezone: "Europe/Paris",
      startAt: "2090-03-24T00:00:00Z",
      target,
    };
    await belfry.client.declare("coded", { subscriptions: [entry] });
    const { page, field, press, region, textOf, toasts } = await open("/edit?agent=coded&id=night");
    await textOf(page.locator("main")).toContain("Its code will overwrite");
    await textOf(region("Preview")).toContain("The clocks skip 02:30 on 2090-03-26");
    await page.getByText("Budget", { exact: true }).click();
    await field("Dollars").fill("2.50");
    await textOf(region("Policies")).toContain("Ticks are skipped past $2.50 a day.");
    await press("Save changes");
    await textOf(toasts).toContain("Saved night");
    const saved = await belfry.client.getSubscription({ agent: "coded", id: "night" }, { secrets: true });
    expect(saved).toMatchObject({ target, budget: { per: "day", usd: 2.5 } });
  });

  test("what someone else changed meanwhile is shown before saving, and kept", async () => {
    const name = await subscribe("shared", "edited");
    const { field, press, page, textOf, toasts } = await open("/edit?agent=shared&id=edited");
    await field("Name").fill("Mine");
    const theirs = { cron: "45 3 29 2 *", timezone: "Asia/Tokyo", budget: { per: "month", usd: 5 }, enabled: false };
    await belfry.client.patchSubscription(name, { ...theirs, name: "Theirs" });
    await press("Save changes");
    await textOf(page.locator("main")).toContain("someone changed this subscription");
    const shown = ["Name", "Cron expression", "Time zone"].map((label) => field(label).inputValue());
    expect(await Promise.all(shown)).toEqual(["Mine", theirs.cron, theirs.timezone]);
    expect((await belfry.client.getSubscription(name)).name).toBe("Theirs");

    await press("Save changes");
    await textOf(toasts).toContain("Saved Mine");
    expect(await belfry.client.getSubscription(name)).toMatchObject({ ...theirs, name: "Mine" });
  });

  test("a run, a pause or switching it off meanwhile holds up no save, and is not undone by it", async () => {
    const name = await subscribe("shared", "steered");
    const { field, press, textOf, toasts } = await open("/edit?agent=shared&id=steered");
    await field("Name").fill("Mine");
    await runOnce(name, "completed");
    await belfry.client.pause(name);
    await belfry.client.patchSubscription(name, { enabled: false });
    await press("Save changes");
    await textOf(toasts).toContain("Saved Mine");
    expect(await belfry.client.getSubscription(name)).toMatchObject({ enabled: false, state: "paused" });
  });

  test("a subscription that was deleted meanwhile comes back only when asked for", async () => {
    const name = await subscribe("shared", "deleted");
    const { field, press, page, textOf, toasts } = await open("/edit?agent=shared&id=deleted");
    await field("Name").fill("Mine");
    await belfry.client.deleteSubscription(name);
    await press("Save changes");
    await textOf(page.locator("main")).toContain("someone deleted this subscription");
    await expect(belfry.client.getSubscription(name)).rejects.toMatchObject({ code: "not_found" });

    await press("Create subscription");
    await textOf(toasts).toContain("Created Mine");
    expect(await belfry.client.getSubscription(name)).toMatchObject({ name: "Mine", cron: YEARLY });
  });
});

describe("the list", () => {
  test("it pages, searches, filters, and shows rejected definitions", async () => {
    const target = { url: receiver.endpoint().url };
    const jobs = Array.from({ length: 52 }, (_, index) => ({ id: `job-${100 + index}`, cron: YEARLY, target }));
    await belfry.client.declare("many", { subscriptions: [...jobs, { id: "typo", cron: "0 25 * * *", target }] });
    await runOnce(await subscribe("many", "ledger", FAILURE), "failed");
    const { page, field, press, rows, textOf } = await open("/");
    const count = expect.poll(() => rows("Subscriptions").count());
    await field("Agent").selectOption("many");
    await textOf(page.locator("main")).toMatch(/many \/ typo\s*0 25 \* \* \*\s*cron: "25"/);
    await textOf(rows("Subscriptions").last()).toContain("job-149");
    await press("Next");
    await count.toBe(3);
    await page.getByRole("link", { name: "job-151" }).click();
    await page.getByRole("heading", { name: "job-151" }).waitFor();
    await page.goBack();
    await count.toBe(3);
    expect(await flawsOf(page)).toEqual([]);
    await page.getByRole("radio", { name: "Failing 1" }).check();
    await textOf(rows("Subscriptions")).toMatch(/^ledger.*The ledger refused the batch$/s);
    await page.getByRole("radio", { name: "All" }).check();
    await field("Search").fill("JOB-12");
    await count.toBe(10);
  });

  test("it shows what cannot be read, and keeps its rows when Belfry is out of reach", async () => {
    await subscribe("shaky", "sound");
    const { page, rows, textOf } = await open("/?agent=shaky");
    await textOf(rows("Subscriptions")).toContain("sound");
    const broken = [{ agent: "shaky", id: "corrupt", error: "Its object did not answer." }];
    await page.route("**/v1/subscriptions?*", async (route) => {
      await route.fulfill({ json: { ...(await (await route.fetch()).json()), broken } });
    });
    await page.clock.fastForward(15_000);
    await textOf(page.locator("main")).toMatch(/cannot be read.*shaky \/ corrupt.*did not answer/s);

    await page.route("**/v1/**", (route) => route.abort());
    await page.clock.fastForward(15_000);
    await textOf(page.getByRole("alert")).toMatch(/may be out of date.*Could not reach Belfry/s);
    await textOf(rows("Subscriptions")).toContain("sound");
  });

  test("it refreshes every 15 s while it is visible, and its rows can be worked by keyboard", async () => {
    const name = await subscribe("fresh", "news");
    const { page, rows, textOf, toasts } = await open("/?agent=fresh");
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    await textOf(rows("Subscriptions")).toContain("No runs yet");
    await belfry.client.pause(name);
    await page.clock.fastForward(15_000);
    await textOf(rows("Subscriptions")).toContain("Paused");

    await setHidden(true);
    await belfry.client.resume(name);
    await page.clock.fastForward(60_000);
    await runOnce(name, "completed");
    await textOf(rows("Subscriptions")).toContain("Paused");
    await setHidden(false);
    await textOf(rows("Subscriptions")).toContain("Healthy");

    await page.getByRole("link", { name: "news" }).focus();
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await textOf(toasts).toContain("news completed in");
    expect(name.engine.requests).toHaveLength(2);
  });
});

describe("one subscription", () => {
  test("a skipped tick is explained, and can be run once the run in its way is cancelled", async () => {
    const name = await subscribe("night", "stuck", { status: "waiting" });
    await runOnce(name, "waiting");
    const skipped = await runOnce(name, "skipped");
    const { page, press, region, rows, textOf, toasts } = await open(pathOf(name));
    await textOf(region("Condition")).toMatch(/A run is waiting.*Ticks are skipped meanwhile/s);
    await textOf(rows("Runs").first()).toContain("An earlier run was still active.");
    await page.getByRole("link", { name: "View run" }).click();
    await press("Cancel run");
    await textOf(rows("Runs").last()).toContain("It was cancelled on request.");

    name.engine.answer = () => ({ body: { status: "completed" } });
    await page.getByLabel("Status").selectOption("skipped");
    await rows("Runs")
      .getByRole("button", { name: /^Skipped/ })
      .click();
    await press("Run this tick", rows("Runs"));
    await textOf(toasts).toContain("stuck completed");
    await textOf(region("Condition")).toContain("The last run completed");
    await press("Run this tick");
    await textOf(page.getByRole("dialog")).toContain("a second time?");
    expect(name.engine.requests.slice(1)).toMatchObject([{ body: { schedule: { scheduledAt: skipped.scheduledAt } } }]);
  });

  test("a backfill shows its size, its progress and what it spent, and can be stopped", async () => {
    const report = { status: "completed", usage: { tokens: 1200, usd: 0.5 } };
    const definition = { cron: "15 2 * * *", budget: { per: "month", usd: 1 }, enabled: false };
    const name = await subscribe("past", "report", report, definition);
    const { page, field, press, confirm, region, rows, textOf } = await open(pathOf(name));
    const daysAgo = (days) => `${new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10)}T12:00`;
    await press("Backfill");
    await field("From (UTC)").fill(daysAgo(7));
    await field("To (UTC)").fill(daysAgo(2));
    await textOf(page.getByRole("dialog")).toContain("at most 5 ticks");
    await confirm("Start backfill");
    await textOf(page.locator("main")).toMatch(/Backfilling: 3 ticks to go.*when the budget starts afresh/s);
    await textOf(region("Budget this month")).toContain("$1.00 of $1.00");
    await textOf(rows("Runs")).toContain("1,200 tokens · $0.50");
    await press("Stop backfill");
    await expect.poll(async () => (await belfry.client.getSubscription(name)).backfill).toBeNull();
  });

  test("the tick that a past pause passed over can be run from the sentence that tells of it", async () => {
    const name = await subscribe("gap", "report", { status: "completed" });
    await belfry.client.pause(name, { reason: "Migration" });
    const tick = new Date(Date.now() + 2000);
    const cron = `${tick.getUTCSeconds()} ${tick.getUTCMinutes()} ${tick.getUTCHours()} * * *`;
    await belfry.client.patchSubscription(name, { cron });
    await expect.poll(() => Date.now()).toBeGreaterThan(tick.getTime());
    await belfry.client.resume(name);
    const { page, press, confirm, region, rows, textOf } = await open(pathOf(name));
    await textOf(region("Condition")).toContain("(“Migration”), and resumed by admin");
    await press("Run the paused ticks");
    await textOf(page.getByRole("dialog")).toContain("at most 1 tick.");
    await confirm("Start backfill");
    await textOf(rows("Runs")).toMatch(/Completed.*Backfill/s);
  });

  test("its times switch between zones, and it can be resumed, reset and deleted", async () => {
    const name = await subscribe("zones", "tokyo", undefined, { timezone: "Asia/Tokyo", enabled: false });
    const { page, field, press, confirm, region, rows, textOf } = await open(pathOf(name));
    await press("Resume");
    await textOf(rows("Next ticks").first()).toMatch(/29 Feb.*02:15/);
    await field("UTC").check();
    await textOf(rows("Next ticks").first()).toMatch(/28 Feb.*17:15/);
    await field("Local").check();
    await textOf(rows("Next ticks").first()).toMatch(/28 Feb.*12:15/);
    await press("Reset");
    await textOf(region("Condition")).toContain("Switched off in its definition");

    await press("Delete");
    await page.keyboard.press("Escape");
    await press("Delete");
    expect(await belfry.client.getSubscription(name)).toMatchObject({ override: null });
    await confirm("Delete");
    await page.getByRole("heading", { name: "Subscriptions" }).waitFor();
    await page.goBack();
    await textOf(page.locator("main")).toContain("has no such subscription");
  });

  test("any id has a URL that survives a reload, and markup stays text", async () => {
    const markup = `<img src=x onerror="alert(1)">${"w".repeat(90)}`;
    const report = { status: "failed", error: markup, logs: [markup], result: markup };
    const name = await subscribe("odd", "cron:*/5 //../%2F?a=b&c#d+é ", report, { name: markup, description: markup });
    await runOnce(name, "failed");
    const { page, textOf } = await open("/?agent=odd");
    await page.getByRole("link", { name: markup }).click();
    await page.getByRole("link", { name: "View run" }).click();
    await page.reload();
    await textOf(page.locator("h1, pre")).toBe([markup, markup, markup, markup].join("\n"));
    expect(await page.locator("main img").count()).toBe(0);
    expect(await flawsOf(page)).toEqual([]);
  });
});
