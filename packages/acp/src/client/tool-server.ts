// Our own tools, as an MCP server on a Unix socket. The agent starts a bridge to it, from inside its sandbox.
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentTool, ToolOutput } from "@attractor/agent";
import { ScratchFolder } from "@attractor/agent/internal";
import manifest from "../../package.json" with { type: "json" };
import { SERVER_NAME } from "./connection.js";

/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_FOLDER = 60;

export interface ToolServer {
  readonly socket: string;
  close(): Promise<void>;
}

/** It takes as long to load as all else that a stage does before its agent starts, and is not needed until later. */
export const loadMcp = () =>
  Promise.all([
    import("@modelcontextprotocol/sdk/server/index.js"),
    import("@modelcontextprotocol/sdk/server/stdio.js"),
    import("@modelcontextprotocol/sdk/types.js"),
  ]);

export async function serveTools(
  tools: readonly AgentTool[],
  call: (tool: AgentTool, args: unknown) => Promise<ToolOutput>,
): Promise<ToolServer> {
  // They change no file, and saying so spares them the agent's own approval.
  const listed = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    inputSchema: { ...parameters, type: "object" },
    annotations: { readOnlyHint: true, openWorldHint: false },
    // Claude Code would otherwise hide them until it is asked to search for them.
    _meta: { "anthropic/alwaysLoad": true },
  }));
  const clients = new Set<Socket>();

  async function serve(client: Socket): Promise<void> {
    clients.add(client);
    client.on("error", () => client.destroy()).on("close", () => clients.delete(client));
    const [{ Server }, { StdioServerTransport }, { CallToolRequestSchema, ListToolsRequestSchema }] = await loadMcp();
    const server = new Server({ name: SERVER_NAME, version: manifest.version }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      const tool = tools.find(({ name }) => name === params.name);
      const { output, isError } = tool
        ? await call(tool, params.arguments ?? {})
        : { output: `There is no tool ${params.name}.`, isError: true };
      return { content: [{ type: "text", text: output }], isError };
    });
    await server.connect(new StdioServerTransport(client, client));
  }

  const folder = new ScratchFolder(Buffer.byteLength(tmpdir()) > LONGEST_FOLDER ? "/tmp" : undefined);
  const socket = join(folder.path, "tools");
  const listener = createServer((client) => serve(client).catch(() => client.destroy())).listen(socket);
  await once(listener, "listening");
  return {
    socket,
    async close() {
      listener.close();
      for (const client of clients) client.destroy();
      await folder.remove();
    },
  };
}
