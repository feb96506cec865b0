import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import type { AgentTool } from "../tools/agent-tool.js";

interface CommonServerOptions {
  /** How long the server may take to start and list its tools. Default: 30 seconds. */
  readonly startTimeoutMs?: number;
  /** How long one call may take. Default: 10 minutes. */
  readonly callTimeoutMs?: number;
  /** Whether a server that cannot start is an error. By default it is a warning, and its tools are missing. */
  readonly required?: boolean;
}

/** A server that runs as a child process. It inherits only PATH, HOME and the like. */
export interface McpStdioServer extends CommonServerOptions {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /** In a session with a sandbox, `auto` confines a server whose command uses the workspace. It is the default. */
  readonly sandbox?: "auto" | "on" | "off";
}

/** A server that is reached by streamable HTTP. */
export interface McpHttpServer extends CommonServerOptions {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** MCP servers by name. A server's tool is offered to the model as `name__tool`. */
export type McpServers = Readonly<Record<string, McpStdioServer | McpHttpServer>>;

/** Live connections to MCP servers. */
export interface McpConnection {
  readonly tools: readonly AgentTool[];
  /** Servers that did not start, and tools that were left out. */
  readonly warnings: readonly string[];
  /** Disconnects, and ends the servers' processes with all their children. */
  close(): Promise<void>;
}

/** Where servers start, and a way to give up on them. */
export interface McpConnectOptions {
  readonly workingDirectory?: string;
  readonly signal?: AbortSignal;
  /** @internal Where models work, and so what the servers are to be kept from. */
  readonly environment?: ExecutionEnvironment;
}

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
