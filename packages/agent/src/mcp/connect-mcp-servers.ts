import type { McpConnection, McpConnectOptions, McpServers } from "./mcp-servers.js";

/** Connects to servers, so that several sessions can share their tools. This is what loads the MCP SDK. */
export async function connectMcpServers(servers: McpServers, options: McpConnectOptions = {}): Promise<McpConnection> {
  const outcomes = await Promise.allSettled(
    Object.entries(servers).map(async ([name, server]) => {
      const { connectServer } = await import("./connect-server.js");
      return connectServer(name, server, options);
    }),
  );
  const connections = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const close = async (): Promise<void> => {
    await Promise.all(connections.map((connection) => connection.close()));
  };
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) {
    await close();
    throw failure.reason;
  }
  return {
    tools: connections.flatMap(({ tools }) => tools),
    warnings: connections.flatMap(({ warnings }) => warnings),
    close,
  };
}
