/** A host and a port that a command wants to reach. The host is in the form that `parseDestination` gives. */
export interface Destination {
  readonly host: string;
  readonly port: number;
}

/** An entry of a list of allowed domains. With no port, it covers them all. */
export interface Domain {
  readonly host: string;
  readonly port?: number;
  /** It was written `*.host`, and covers the names below the host but not the host itself. */
  readonly isWildcard: boolean;
}

/** The entry that stands for the registries which the user's package managers are set to use. */
export const REGISTRIES = "registries";

const FORMS = `Write a name such as example.com, *.example.com or localhost:5432, or the word ${REGISTRIES}.`;
const AUTHORITY = /^(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_.-]{1,254})(?::(\d{1,5}))?$/iu;
const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;

/** Reads `host` or `host:port`. Every spelling of a host gives the same text: `EXAMPLE.com.`, `0x7f.1`, a name in Unicode. */
function parseAuthority(text: string): { host: string; port?: number } | undefined {
  const [, name, digits] = AUTHORITY.exec(text) ?? [];
  if (name === undefined || !URL.canParse(`http://${name}`)) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/\.$/, "");
  const port = digits === undefined ? undefined : Number(digits);
  return host.split(".").includes("") || port === 0 || Number(port) > 65_535 ? undefined : { host, port };
}

/** Undefined if the text is not a host and a port. */
export function parseDestination(text: string): Destination | undefined {
  const { host, port } = parseAuthority(text) ?? {};
  return host === undefined || port === undefined ? undefined : { host, port };
}

/** Where an `http:` or `https:` URL leads. Undefined for any other text. */
export function destinationOf(url: string): Destination | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  return parseDestination(`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`);
}

function readDomain(text: string): Domain | undefined {
  const isWildcard = text.startsWith("*.");
  const authority = parseAuthority(isWildcard ? text.slice(2) : text);
  return authority && !(isWildcard && isAddress(authority.host)) ? { ...authority, isWildcard } : undefined;
}

/** What is wrong with an entry of a list of allowed domains, if anything is. */
export function domainProblem(text: string): string | undefined {
  if (readDomain(text)) return undefined;
  if (text === "*") return '"*" is not a domain. To allow the whole network, use --allow-network.';
  return `${JSON.stringify(text)} is not a domain. ${FORMS}`;
}

/** Reads an entry other than `registries`, and throws on one that could never match. */
export function parseDomain(text: string): Domain {
  const domain = readDomain(text);
  if (!domain) throw new TypeError(domainProblem(text));
  return domain;
}

/** Whether `domain` allows all that `wanted` does. */
export function covers(domain: Domain, wanted: Destination | Domain): boolean {
  if (domain.port !== undefined && domain.port !== wanted.port) return false;
  const wantsMany = "isWildcard" in wanted && wanted.isWildcard;
  if (wanted.host === domain.host) return domain.isWildcard === wantsMany;
  return domain.isWildcard && wanted.host.endsWith(`.${domain.host}`);
}

/** Whether a host is an IP address rather than a name. */
export function isAddress(host: string): boolean {
  return IPV4.test(host) || host.startsWith("[");
}

/** Whether a host means "this machine" wherever it is said. */
export function isLoopback(host: string): boolean {
  return /(^|\.)localhost$/.test(host) || host === "[::1]" || (IPV4.test(host) && host.startsWith("127."));
}

/** The entry that a person would write to allow a destination. */
export function entryFor({ host, port }: Destination): string {
  return (port === 80 || port === 443) && !isLoopback(host) ? host : `${host}:${port}`;
}

/** The flags that allow some valid entries, ready to paste into a shell. */
export function allowDomainFlags(entries: readonly string[]): string {
  return entries.map((entry) => `--allow-domain ${/[*[]/.test(entry) ? `'${entry}'` : entry}`).join(" ");
}
