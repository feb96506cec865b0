import { allowDomainFlags, entryFor } from "../environment/domains.js";
import type { ExecResult } from "../environment/execution-environment.js";
import type { Failure } from "./proxy.js";

/** The sentence that says how to get some domains allowed. */
export type DomainRemedy = (domains: string[]) => string;

/** The remedy for a model's own command. */
export const askForDomains: DomainRemedy = (domains) =>
  `If you need it, run the command again with allow_domains=${JSON.stringify(domains)}, and the user is asked. ` +
  `The user can also give ${allowDomainFlags(domains)}.`;

const NO_ROUTE =
  /\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|UnknownHostException)\b|network is unreachable|(not|n't|unable to) resolve (host|address)|failure (in name resolution|resolving)|name or service not known|nodename nor servname|no such host/i;
const NOBODY_LISTENS = /^.*(\bECONNREFUSED\b|connection refused|(failed|couldn't|could not) to connect to).*/gim;
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?:[:/]|"?\)?,? port |', port=)(\d{1,5})\b/;
const NETWORK_PROGRAM =
  /\b(curl|wget|ssh|scp|ping|git (clone|fetch|pull|push)|(pip3?|npm|pnpm|yarn|cargo|gem) (install|add|ci))\b/;
/** With `-s`, this exit status is all that curl says of a port where nothing listens. */
const CURL_COULD_NOT_CONNECT = 7;
/** Errors come at the end. Further up, such words are more likely the text of a file. */
const TAIL_LENGTH = 2000;

/** What the proxy did not do for a command. These are facts, so they are told however the command ended. */
export function describeFailures(failures: readonly Failure[], remedy: DomainRemedy): string[] {
  const unlisted = failures.flatMap(({ needs, detail }) => (needs && !detail ? needs : []));
  const others = failures.flatMap(({ destination, needs, detail }) => {
    if (detail === undefined) return [];
    if (needs === undefined) return `${entryFor(destination)} is allowed, but could not be reached (${detail}).`;
    return `The sandbox refused a connection: ${detail}. Only the user can allow that, with ${allowDomainFlags([needs])}.`;
  });
  const hosts = [...new Set(unlisted)];
  const refusal = `The sandbox refused network access to ${hosts.join(", ")}. ${remedy(hosts)}`;
  return [...(hosts.length > 0 ? [refusal] : []), ...new Set(others)];
}

/** A note for a command that never came to the proxy, and whose output shows that it missed the network. */
export function explainWithoutProxy(command: string, result: ExecResult, remedy: DomainRemedy): string[] {
  const readsStdout = result.exitCode !== 0 || NETWORK_PROGRAM.test(command);
  const errors = `${result.stderr.slice(-TAIL_LENGTH)}\n${readsStdout ? result.stdout.slice(-TAIL_LENGTH) : ""}`;
  if (NO_ROUTE.test(errors)) {
    return [
      "The sandbox reaches the network only through the proxy that HTTPS_PROXY names, and only for allowed domains. " +
        "This program seems not to use it. Try one that does, such as curl. The user can lift the bound with --allow-network.",
    ];
  }
  const refused = errors.match(NOBODY_LISTENS)?.join("\n");
  if (!refused && !(result.exitCode === CURL_COULD_NOT_CONNECT && /\bcurl\b/.test(command))) return [];
  const port = LOOPBACK_PORT.exec(`${refused}\n${errors}\n${command}`)?.[1];
  return [
    `The sandbox has a loopback of its own, and nothing there listens on ${port ? `port ${port}` : "that port"}. ` +
      `A server outside the sandbox must be allowed. ${remedy([`localhost:${port ?? "PORT"}`])}`,
  ];
}
