import { say } from "../terminal/output.ts";
import { sayFields } from "../terminal/table.ts";

interface Banner {
  url: string;
  token: string;
  data: string;
  echoUrl?: string;
  hasJobs: boolean;
}

export function sayBanner({ hasJobs, ...facts }: Banner, asJson = false): void {
  if (asJson) return console.log(JSON.stringify(facts));
  const { url, token, data, echoUrl } = facts;
  say("Belfry is running. Ctrl-C stops it.\n", "bold");
  sayFields({ Address: url, Token: token, Dashboard: `${url}/#token=${token}`, Receiver: echoUrl, Data: data });

  const authorization = `-H 'Authorization: Bearer ${token.replaceAll("'", "'\\''")}'`;
  if (echoUrl === undefined)
    return say(`\nList the subscriptions:\n\n  curl ${url}/v1/subscriptions ${authorization}\n`);
  const definition = JSON.stringify({ cron: "*/5 * * * * *", target: { url: echoUrl } });
  say("\nPaste this into another terminal, and a signed tick shows up here every five seconds:\n");
  say(`  curl -X PUT ${url}/v1/agents/demo/subscriptions/hello \\\n    ${authorization} \\\n    -d '${definition}'\n`);
  if (!hasJobs) say("There is no crons folder here. `belfry init` writes one.\n", "dim");
}
