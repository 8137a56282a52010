// npm run simulate                     storms until 10 million ticks have passed
// npm run simulate -- --ticks 50000    a shorter run; --from 9000 starts at another seed
// npm run simulate -- --seed 17        one storm; --trace 500 prints more of a failure's trace
import { parseArgs } from "node:util";
import { simulate } from "./storm/storm.ts";

const PROGRESS_EVERY_TICKS = 250_000;

const text = { type: "string" };
const { values } = parseArgs({ options: { seed: text, from: text, to: text, ticks: text, trace: text } });
const options = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, wholeNumber(name, value)]));
const { seed: only, from = only ?? 1, to = only ?? Infinity, ticks = 10_000_000, trace } = options;

// A `missed` row counts as one tick, however many it stands for.
const totals = { seeds: 0, ticks: 0 };
for (let seed = from; seed <= to && totals.ticks < ticks; seed++) {
  const tally = await simulate(seed, trace).catch((error) => quit(error.cause ? error : error.message));
  const milestone = Math.floor(totals.ticks / PROGRESS_EVERY_TICKS);
  for (const [kind, count] of Object.entries({ ...tally, seeds: 1 })) totals[kind] = (totals[kind] ?? 0) + count;
  if (Math.floor(totals.ticks / PROGRESS_EVERY_TICKS) > milestone) console.log(progress());
}

for (const kind of Object.keys(totals).sort()) console.log(totals[kind].toLocaleString("en").padStart(13), kind);
console.log(`${progress()} No invariant was broken.`);

function progress() {
  const seconds = performance.now() / 1000;
  const pace = `${Math.round(seconds)} s, ${Math.round(totals.ticks / seconds)} ticks a second`;
  return `Seeds ${from} to ${from + totals.seeds - 1}: ${totals.ticks.toLocaleString("en")} ticks in ${pace}.`;
}

function wholeNumber(name, value) {
  return /^[1-9]\d*$/.test(value) ? Number(value) : quit(`--${name} must be a positive whole number. Got "${value}".`);
}

function quit(message) {
  console.error(message);
  process.exit(1);
}
