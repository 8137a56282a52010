import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** Left alone, Chromium calls home at every start. */
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

function onPath(names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The path of Chromium, after installing it if it is missing and this process may. */
function ensureChromium() {
  const found = process.env.CHROMIUM || onPath(NAMES) || (existsSync(MAC_CHROME) && MAC_CHROME);
  if (found) return found;
  if (process.getuid?.() !== 0 || !onPath(["apt-get"])) {
    throw new Error(
      "The dashboard's tests need Chromium or Chrome. Install it (on Debian: sudo apt-get install chromium), or set CHROMIUM to its path.",
    );
  }
  console.error("Installing Chromium with apt-get …");
  const options = {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  };
  execFileSync("apt-get", ["update"], options);
  execFileSync("apt-get", ["install", "--yes", "--no-install-recommends", "chromium"], options);
  return onPath(NAMES);
}

export function launchBrowser() {
  return chromium.launch({ executablePath: ensureChromium(), args: OFFLINE });
}
