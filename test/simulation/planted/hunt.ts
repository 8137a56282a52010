// npm run simulate:bugs: plants each bug in turn, and fails unless the random storms catch every one.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { BUGS } from "./bugs.ts";

const MOST_SEEDS = 2000;

const catches = BUGS.map((bug) => {
  const { seed, verdict } = hunt(bug);
  console.log(`${seed ? "✓" : "✗"} ${bug.name}\n    ${verdict}`);
  return seed;
}).filter(Boolean);

// A seed that fails without the bug proves nothing.
const unsound = [...new Set(catches)].filter((seed) => simulate(["--seed", seed]).status !== 0);
for (const seed of unsound) console.log(`✗ Seed ${seed} fails with no bug planted.`);

console.log(`${catches.length} of ${BUGS.length} planted bugs were caught.`);
process.exitCode = catches.length === BUGS.length && unsound.length === 0 ? 0 : 1;

function hunt({ name }) {
  const { status, stderr } = simulate(["--to", String(MOST_SEEDS)], name);
  if (status === 0) return { verdict: `Not caught in ${MOST_SEEDS} seeds.` };
  const [, seed, violation] = stderr.match(/^Seed (\d+) failed at \S+Z (.*)/m) ?? [];
  return { seed, verdict: seed ? `seed ${seed}, ${violation}` : `The simulator itself failed: ${stderr}` };
}

function simulate(args, bug?) {
  const plant = bug ? ["--import", import.meta.resolve("./plant.ts")] : [];
  const script = fileURLToPath(import.meta.resolve("../simulate.ts"));
  const options = { encoding: "utf8", env: { ...process.env, PLANTED_BUG: bug } };
  return spawnSync(process.execPath, [...plant, script, ...args], options);
}
