import { DurableObject } from "cloudflare:workers";

class Empty extends DurableObject {}

export { Empty as Directory, Empty as Keyring, Empty as Lane, Empty as Notifier, Empty as Subscription };
export default { fetch: () => new Response() };
