import type { McpServer } from "@agentclientprotocol/sdk";
import type { Masker, McpServers } from "@attractor/agent";

type Pairs = readonly { readonly name: string; readonly value: string }[];

/** The client's MCP servers, as a session takes them. */
export function toMcpServers(servers: readonly McpServer[], warn: (message: string) => void): McpServers {
  const entries = servers.flatMap((server): [string, McpServers[string]][] => {
    const { name } = server;
    if ("command" in server) return [[name, { command: server.command, args: server.args, env: byName(server.env) }]];
    if (server.type === "http") return [[name, { url: server.url, headers: byName(server.headers) }]];
    warn(`The MCP server "${name}" is left out, because it uses SSE. Give it by HTTP or as a command.`);
    return [];
  });
  return Object.fromEntries(entries);
}

/** The tokens that a client gives its servers are in no variable or file of ours, so the masker must be told. */
export function learnSecrets(servers: readonly McpServer[], masker: Masker): void {
  for (const server of servers)
    masker.addVariables(byName("command" in server ? server.env : asVariables(server.headers)));
}

/** `X-Api-Key` is as secret as `X_API_KEY`, and so is what follows the scheme in `Authorization`. */
function asVariables(headers: Pairs): Pairs {
  return headers.map(({ name, value }) =>
    /^authorization$/i.test(name)
      ? { name: "AUTHORIZATION_TOKEN", value: value.replace(/^\w+\s+/, "") }
      : { name: name.toUpperCase().replaceAll("-", "_"), value },
  );
}

function byName(pairs: Pairs): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
