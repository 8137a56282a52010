import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import type { Key } from "../../contract/api.ts";
import { ok, refuse, refuseField } from "../../contract/problems.ts";
import { urlObjection } from "../../contract/urls.ts";
import { restoreHeaders } from "../../core/resolve-definition.ts";
import { iso } from "../../core/time.ts";
import { discloseTarget } from "../../core/view.ts";
import { hashOfToken } from "../../dispatch/credentials.ts";
import type { Handlers } from "../context.ts";
import { pageOf } from "../paging.ts";

export const keyHandlers: Handlers<"createKey" | "listKeys" | "deleteKey"> = {
  async createKey({ peers, settings, body, now }) {
    const { name, access, agent = null, target = null, minIntervalSeconds = null } = body;
    const objection = target && urlObjection(target.url, settings.urlRules);
    if (objection) return refuseField("target.url", objection);
    const restored = target && restoreHeaders(target, null);
    if (restored && !restored.ok) return restored;
    if (minIntervalSeconds && !agent) {
      return refuseField(
        "agent",
        'Required with "minIntervalSeconds", or the key could spread its runs over many agents.',
      );
    }
    const { id, key } = newApiKey();
    const record: Key = { id, name, access, agent, target, minIntervalSeconds, createdAt: iso(now()) };
    await peers.keyring().add(record, hashOfToken(key));
    return { ...ok({ ...withoutHeaderValues(record), key }), created: true };
  },

  async listKeys({ peers, query }) {
    const page = await pageOf(query, ({ id }: Key) => id, peers.keyring().list);
    return page.ok ? ok({ keys: page.value.items.map(withoutHeaderValues), nextCursor: page.value.nextCursor }) : page;
  },

  deleteKey: async ({ peers, params }) =>
    (await peers.keyring().revoke(params.key)) ? ok(undefined) : refuse("not_found", "There is no key with this id."),
};

function withoutHeaderValues(key: Key): Key {
  return { ...key, target: key.target && discloseTarget(key.target, "urls") };
}

function newApiKey(): { id: string; key: string } {
  return { id: `key_${bytesToHex(randomBytes(8))}`, key: `bfk_${bytesToHex(randomBytes(32))}` };
}
