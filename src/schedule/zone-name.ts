import { closest, distance } from "fastest-levenshtein";
import { Mistake, quote } from "./mistake.ts";
import { resolvedName } from "./zone.ts";

/** IANA's three-letter names. Intl takes others too, and reads BST as Dhaka. */
const ABBREVIATIONS = "CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET".split(" ");

/** Names that Intl takes and IANA does not have: offsets, and leftovers of older systems. */
const NOT_IANA = /^[^a-z]|^SystemV\/|^US\/Pacific-New$|^Canada\/East-Saskatchewan$|^Factory$/i;

/** The words of zone names that are not simply capitalized. Intl gives the spelling of an alias's target only. */
const ODD_WORDS = [
  ...ABBREVIATIONS,
  ..."ACT CDT CHAT CST EDT GB IN LHI MDT NSW NZ PDT PST SU US".split(" "),
  ..."BajaNorte BajaSur ComodRivadavia DeNoronha EasterIsland".split(" "),
];

/** An IANA zone name in its proper letter case, and never swapped for an alias. Throws a Mistake for any other text. */
export function properZoneName(text: string): string {
  const name = text.trim();
  if (name.toUpperCase() === "UTC") return "UTC";
  const isAbbreviation = name.length === 3 && !ABBREVIATIONS.includes(name.toUpperCase());
  const resolved = isAbbreviation || NOT_IANA.test(name) ? null : resolve(name);
  if (resolved === null) throw new Mistake(`${quote(name)} is not an IANA time zone. ${advice(name)}`);
  if (resolved.toLowerCase() === name.toLowerCase()) return resolved;
  return name.toLowerCase().replace(/[a-z]+/g, (word) => {
    return ODD_WORDS.find((odd) => odd.toLowerCase() === word) ?? word.charAt(0).toUpperCase() + word.slice(1);
  });
}

/** Whether two valid names stand for one zone. */
export function sameZone(a: string, b: string): boolean {
  return a === b || resolvedName(a) === resolvedName(b);
}

function resolve(name: string): string | null {
  try {
    return resolvedName(name);
  } catch {
    return null;
  }
}

function advice(name: string): string {
  const example = 'Name a place, such as "Europe/London" or "America/New_York", or use "UTC".';
  if (/^(UTC|GMT)? ?[+\-−]\d/i.test(name)) return `An offset does not say when the clocks change. ${example}`;
  if (/^local/i.test(name)) return `The server does not know your local zone. ${example}`;
  const meant = nearestZone(name.slice(0, 60).toLowerCase().replaceAll(" ", "_"));
  if (meant) return `Did you mean "${meant}"?`;
  return /^[a-z]{3,4}$/i.test(name) ? `An abbreviation can stand for several zones. ${example}` : example;
}

function nearestZone(typed: string): string | undefined {
  const known = new Map(Intl.supportedValuesOf("timeZone").map((zone) => [zone.toLowerCase(), zone]));
  const names = [...known.keys()];
  const city = names.find((name) => name.endsWith(`/${typed.split("/").at(-1)}`));
  const nearest = city ?? closest(typed, names);
  return city || distance(typed, nearest) <= 2 ? known.get(nearest) : undefined;
}
