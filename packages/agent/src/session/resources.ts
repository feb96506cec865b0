import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { LocalExecutionEnvironment } from "../environment/local-environment.js";
import type { Emit } from "../events/session-event.js";
import { connectMcpServers } from "../mcp/connect-mcp-servers.js";
import type { McpConnection, McpServers } from "../mcp/mcp-servers.js";
import type { AgentTool } from "../tools/agent-tool.js";

/** What a session starts with its first turn and ends when it closes. */
export class Resources {
  readonly environment: ExecutionEnvironment;
  readonly #ownsEnvironment: boolean;
  readonly #servers: McpServers;
  #connection: McpConnection | undefined;

  constructor(environment: ExecutionEnvironment | undefined, servers: McpServers = {}) {
    this.environment = environment ?? new LocalExecutionEnvironment({ workingDirectory: process.cwd() });
    this.#ownsEnvironment = environment === undefined;
    this.#servers = servers;
  }

  /** Gives the tools of the MCP servers. After a failure or an abort, the next call tries again. */
  async start(signal: AbortSignal, emit: Emit): Promise<readonly AgentTool[]> {
    if (this.#connection) return this.#connection.tools;
    await this.environment.initialize();
    const { workingDirectory } = this.environment;
    this.#connection = await connectMcpServers(this.#servers, { workingDirectory, signal });
    for (const message of this.#connection.warnings) emit({ type: "warning", code: "mcp", message });
    return this.#connection.tools;
  }

  async end(): Promise<void> {
    await Promise.all([this.#connection?.close(), this.#ownsEnvironment && this.environment.cleanup()]);
  }
}
