/** Which URLs a deployment may call. */
export interface UrlRules {
  allowPrivate: boolean;
  /** Host names, or `*.example.com` for any below one. Empty allows all. */
  allowedHosts: string[];
}

/** Top-level names that never resolve on the public internet. */
const PRIVATE_SUFFIX = /\.(localhost|local|localdomain|internal|intranet|lan|home|corp|private|arpa|onion)$/;

/** Why a URL may not be called, or null if it may. Names only its host: the rest may be a secret. */
export function urlObjection(address: string, { allowPrivate, allowedHosts }: UrlRules): string | null {
  // The parser has already turned every spelling of an IPv4 address into the dotted one.
  const { protocol, hostname } = new URL(address);
  const host = hostname.replace(/\.+$/, "");
  if (!allowPrivate) {
    if (protocol !== "https:") return "Must start with https://, since a run and its headers travel over the internet.";
    if (/^(\[.*|[\d.]+)$/.test(host)) return `Must name a host, not the IP address ${host}.`;
    if (!host.includes(".") || PRIVATE_SUFFIX.test(host)) return `Must name a public host, and "${host}" is not one.`;
  }
  const isAllowed = (pattern: string): boolean =>
    pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern;
  if (allowedHosts.length > 0 && !allowedHosts.some(isAllowed)) {
    return `The host "${host}" is not in this deployment's ALLOWED_TARGET_HOSTS.`;
  }
  return null;
}

export function originOf(address: string): string {
  return new URL(address).origin;
}

export function sameOrigin(a: string, b: string): boolean {
  return URL.canParse(a) && URL.canParse(b) && originOf(a) === originOf(b);
}
