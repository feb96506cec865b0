import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { watchProcessGroup } from "../local/process-groups.js";
import { filterVariables } from "../local/variables.js";
import type { McpStdioServer } from "./mcp-servers.js";

const KEPT_ERROR_OUTPUT = 2000;

/**
 * MCP over a child's standard streams. The SDK's own transport signals only the process that it started, which
 * leaves a server behind a wrapper script running. This one gives the server a process group that dies with us.
 */
export class ProcessTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /** The end of the server's stderr, which explains a failure to start. */
  lastErrorOutput = "";
  readonly #server: McpStdioServer;
  #child: ChildProcessWithoutNullStreams | undefined;
  #group: ReturnType<typeof watchProcessGroup> | undefined;
  #closing: Promise<void> | undefined;

  constructor(server: McpStdioServer) {
    this.#server = server;
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.#server;
    const variables = { ...filterVariables(process.env, "core"), ...env };
    const child = spawn(command, args, { cwd, env: variables, detached: true });
    this.#child = child;
    if (child.pid !== undefined) this.#group = watchProcessGroup(child.pid);
    child.stdin.on("error", (error) => this.onerror?.(error));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.lastErrorOutput = (this.lastErrorOutput + text).slice(-KEPT_ERROR_OUTPUT);
    });
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
    await once(child, "spawn");
    child.once("close", () => this.onclose?.());
  }

  send(message: Parameters<Transport["send"]>[0]): Promise<void> {
    const input = this.#child?.stdin;
    if (!input?.writable) return Promise.reject(new Error("The server is not running."));
    // A failed write means that the server is gone, which the caller learns, with its stderr, from `onclose`.
    return new Promise((resolve) => input.write(serializeMessage(message), () => resolve()));
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  async #end(): Promise<void> {
    this.#child?.stdin.end();
    await this.#group?.end();
    // A descendant that left the group could hold these open, and us with them.
    this.#child?.stdout.destroy();
    this.#child?.stderr.destroy();
  }

  #receive(line: string): void {
    try {
      this.onmessage?.(deserializeMessage(line));
    } catch (cause) {
      this.onerror?.(new Error("The server wrote a line that is not an MCP message.", { cause }));
    }
  }
}
