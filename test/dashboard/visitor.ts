import axe from "axe-core";
import { expect, onTestFinished } from "vitest";

/** Opens a page in a profile of its own. The test fails on a script error, a breach of the CSP or an outside request. */
export async function visit(browser, url, options = {}) {
  const page = await browser.newPage({ timezoneId: "America/New_York", reducedMotion: "reduce", ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.clock.install();
  await page.goto(url);

  const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
  return {
    page,
    textOf,
    field: (label) => page.getByLabel(label, { exact: true }),
    region: (name) => page.getByRole("region", { name, exact: true }),
    rows: (name) => page.getByRole("list", { name, exact: true }).locator("> li"),
    press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    confirm: (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click(),
    toasts: page.getByRole("status"),
    /** The hint or error that a screen reader gives for a field. */
    noteOf: (label) =>
      expect.poll(() =>
        page
          .getByLabel(label, { exact: true })
          .evaluate((input) => document.getElementById(input.getAttribute("aria-describedby")).textContent),
      ),
  };
}

/** What axe finds, and any sideways scrolling: in light on a laptop, then in dark on a small phone. */
export async function flawsOf(page) {
  await page.evaluate(axe.source);
  const flaws = [];
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 360],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    flaws.push(...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}: ${id}: ${html}`)));
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) flaws.push(`${width}: too wide`);
  }
  return flaws;
}
