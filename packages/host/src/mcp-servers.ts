import type { McpServers } from "@attractor/agent";
import { type Config, expand, expandAll, type Settings, SettingsError } from "@attractor/config";

/** The servers to start. One that lacks a variable is left out with a warning, unless it is required. */
export function mcpServersOf(config: Config, warn: (message: string) => void): McpServers {
  const enabled = Object.entries(config.settings.mcp).filter(([, server]) => server.enabled !== false);
  return Object.fromEntries(
    enabled.flatMap(([name, server]) => {
      try {
        return [[name, serverOptions(config, name, server)]];
      } catch (error) {
        if (server.required || !(error instanceof SettingsError)) throw error;
        warn(`${error.message} The server is left out.`);
        return [];
      }
    }),
  );
}

function serverOptions(config: Config, name: string, server: Settings["mcp"][string]): McpServers[string] {
  const { command, args = [], env = {}, cwd, url = "", headers = {}, required } = server;
  const at = (key: string): string[] => ["mcp", name, key];
  const common = { startTimeoutMs: server.start_timeout, callTimeoutMs: server.call_timeout, required };
  if (command === undefined) {
    return { ...common, url: expand(url, config, at("url")), headers: expandAll(headers, config, at("headers")) };
  }
  return {
    ...common,
    command: expand(command, config, at("command")),
    args: args.map((argument) => expand(argument, config, at("args"))),
    env: expandAll(env, config, at("env")),
    cwd,
  };
}
