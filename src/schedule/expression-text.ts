import { LIMITS } from "../contract/limits.ts";
import { Mistake, quote } from "./mistake.ts";

const MACROS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);

const LAYOUT = 'Write minute, hour, day of month, month and day of week with spaces between, as in "0 9 * * MON-FRI"';

/** In "1 #3" the space is more likely a slip than the start of a comment. */
const COMMENT = /\s#(?!\s*\d\s*(,|#|$)).*$/;

/** Undoes what word processors, chat and web pages do to pasted text. */
function plainText(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/\p{Dash}/gu, "-")
    .replace(/[`'‘’“”„]/g, '"')
    .trim();
}

/** Parts an expression from its zone prefix, drops a comment and enclosing quotes, and leaves single spaces. */
export function splitPrefix(text: string): { zone: string | null; body: string } {
  const bare = unquote(unquote(plainText(text)).replace(COMMENT, "")).replace(/\s+/g, " ");
  const prefix = /^(?:CRON_)?TZ\s*=\s*(\S*)/i.exec(bare);
  if (!prefix) return { zone: null, body: bare };
  return { zone: unquote(prefix[1] ?? ""), body: unquote(bare.slice(prefix[0].length)) };
}

function unquote(text: string): string {
  return text
    .trim()
    .replace(/^"+([^"]*)"+$/, "$1")
    .trim();
}

/** The five or six fields of an expression. Throws a Mistake if it has another shape. */
export function splitFields(text: string): string[] {
  if (text.length > LIMITS.expressionLength) {
    throw new Mistake(
      `The expression has ${text.length} characters. Shorten it to ${LIMITS.expressionLength} at most.`,
    );
  }
  const { body } = splitPrefix(text);
  if (body === "") throw new Mistake(`The expression is empty. ${LAYOUT}.`);
  // A lone * after a comma is the next field, and the comma a slip.
  const fields = body.replace(/ ?, ?(?![ ?]|\*(?!\/))| - (?=\w)/g, (joint) => joint.trim()).split(" ");
  if (body.startsWith("@")) return expandMacro(fields);
  checkShape(body, fields);
  return fields;
}

function expandMacro([macro = "", ...rest]: string[]): string[] {
  const name = macro.toLowerCase();
  if (name === "@reboot") {
    throw new Mistake('"@reboot" names no time, and Belfry fires nothing when it starts. For a single run, use at.');
  }
  if (name === "@every") throw new Mistake('"@every" is not supported. For a fixed interval, use everySeconds.');
  const fields = MACROS.get(name);
  if (!fields) throw new Mistake(`${quote(macro)} is not known. Use one of ${[...MACROS.keys()].join(", ")}.`);
  if (rest.length > 0) throw trailingText(rest);
  return fields.split(" ");
}

function checkShape(body: string, fields: string[]): void {
  if (/^rate\s*\(/i.test(body))
    throw new Mistake(`${quote(body)} is AWS's dialect. For an interval, use everySeconds.`);
  if (/^cron\s*\(/i.test(body) || (fields.length === 6 && (fields[2] === "?" || fields[4] === "?"))) {
    throw new Mistake(
      `${quote(body)} is AWS's dialect, which ends with a year and counts weekdays from 1 for Sunday. ` +
        'Write the first five fields alone, with weekdays by name, as in "0 9 * * MON-FRI".',
    );
  }
  if (fields.length < 5) {
    const has = fields.length === 1 ? "1 field" : `${fields.length} fields`;
    throw new Mistake(`${quote(body)} has ${has}, and an expression needs five. ${LAYOUT}.`);
  }
  const stray = fields.findIndex((field, index) => index >= 5 && !couldBeField(field));
  if (stray >= 0) throw trailingText(fields.slice(stray));
  if (fields.length > 6 || /^\d{4}\b/.test(fields[5] ?? "")) {
    throw new Mistake(
      `${quote(body)} has ${fields.length} fields, and there is no year field. ${LAYOUT}, ` +
        "with seconds first if you need them. To limit the years, use startAt and endAt.",
    );
  }
}

/** Lenient, so that a misspelt weekday gets the message of its field. */
function couldBeField(text: string): boolean {
  return /^([\d*?]|[HL]$|(SUN|MON|TUE|WED|THU|FRI|SAT)[^._]*$)/i.test(text);
}

function trailingText(words: string[]): Mistake {
  const text = words.join(" ");
  const fix = text.startsWith("#")
    ? "For a weekday's place in the month, leave out the space, as in 1#3."
    : "Remove it: a command has no place here (runs go to target), and a zone goes in timezone.";
  return new Mistake(`${quote(text)} follows the schedule and is not a cron field. ${fix}`);
}
