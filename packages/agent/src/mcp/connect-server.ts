import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../environment/system-error.js";
import type { McpConnection, McpConnectOptions, McpHttpServer, McpStdioServer } from "./mcp-servers.js";
import { ProcessTransport } from "./process-transport.js";
import { type StartedServer, startServer } from "./start-server.js";
import { toAgentTools } from "./to-agent-tools.js";

const START_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 600_000;

/** The SDK's own schema refuses a whole list for one faulty tool, so each is checked later, by itself. */
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().optional() });

export async function connectServer(
  name: string,
  server: McpStdioServer | McpHttpServer,
  place: McpConnectOptions,
): Promise<McpConnection> {
  const client = new Client({ name: "attractor", version: manifest.version });
  const { startTimeoutMs = START_TIMEOUT_MS, callTimeoutMs = CALL_TIMEOUT_MS } = server;
  const { signal } = place;
  let program: StartedServer | undefined;
  let child: ProcessTransport | undefined;
  // The client forgets a transport that closed by itself, but the server's children may still be there.
  const close = async (): Promise<void> => {
    await Promise.all([client.close(), child?.close()]);
  };
  try {
    const options = { timeout: startTimeoutMs, signal: signal && AbortSignal.any([signal]) };
    if ("url" in server) {
      const requestInit = { headers: server.headers };
      await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }), options);
    } else {
      program = await startServer(server, place);
      child = new ProcessTransport(program);
      await client.connect(child, options);
    }
    return { ...toAgentTools(await listTools(client, options), { name, client, callTimeoutMs }), close };
  } catch (cause) {
    await close();
    signal?.throwIfAborted();
    const told = [(await program?.exited)?.stderr.trim(), ...(program?.refusals?.() ?? []), program?.confinement];
    const output = told.filter(Boolean).join("\n");
    const message = `The MCP server "${name}" did not start: ${messageOf(cause)}${output ? `\n${output}` : ""}`;
    if (server.required) throw new Error(message, { cause });
    return { tools: [], warnings: [message], close };
  }
}

async function listTools(client: Client, options: RequestOptions): Promise<unknown[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools: unknown[] = [];
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor); ) {
    cursors.add(cursor);
    const page = await client.request({ method: "tools/list", params: { cursor } }, toolPage, options);
    tools.push(...page.tools);
    cursor = page.nextCursor;
  }
  return tools;
}
