import type { Domain } from "../environment/domains.js";
import type { Variables } from "../local/variables.js";

const OWN_LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

/** With these, npm and pnpm give up on a registry on loopback in a second, where they would take over a minute. */
const SHORT_WAITS: Variables = { npm_config_fetch_retry_mintimeout: "100", npm_config_fetch_retry_maxtimeout: "1000" };
/** These two take a refusal for bad luck. pip says what went wrong only when it tries again. */
const FEW_RETRIES: Variables = { PIP_RETRIES: "1", CARGO_NET_RETRY: "0" };

/** A command's variables, with those that send its programs to the proxy. */
export function withProxyVariables(env: Variables, port: number, allowed: readonly Domain[]): Variables {
  const url = `http://127.0.0.1:${port}`;
  // Every port of the host's loopback cannot be forwarded, so a name that is allowed whole goes through the proxy.
  const isAllowedWhole = (name: string): boolean =>
    allowed.some(({ host, port }) => port === undefined && (host === name || host === `[${name}]`));
  const direct = OWN_LOOPBACK.filter((name) => !isAllowedWhole(name));
  const usual = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: direct.join(",") };
  const inLowerCase = Object.entries(usual).map(([name, value]) => [name.toLowerCase(), value]);
  // JAVA_TOOL_OPTIONS would reach every Java program, and make each of them print a line about it.
  const java = [
    ...["http", "https"].flatMap((scheme) => [`-D${scheme}.proxyHost=127.0.0.1`, `-D${scheme}.proxyPort=${port}`]),
    "-Daether.connector.http.useSystemProperties=true",
  ];
  const forJava = ["MAVEN_OPTS", "GRADLE_OPTS"].map((name) => [name, [env[name] ?? [], java].flat().join(" ")]);
  return {
    ...SHORT_WAITS,
    // npm's look for a newer npm would be refused, and then be taken for the reason why a command failed.
    npm_config_update_notifier: "false",
    // Node warns of this variable, so it is set only where it can help.
    ...(allowed.length === 0 ? FEW_RETRIES : { NODE_USE_ENV_PROXY: "1" }),
    ...env,
    ...usual,
    ...Object.fromEntries([...inLowerCase, ...forJava]),
    YARN_HTTPS_PROXY: url,
  };
}
