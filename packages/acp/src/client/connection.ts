// One process of an agent, and the protocol on its standard streams.
import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import { tailOf } from "@attractor/agent/internal";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import type { AgentDefinition } from "../agents/definition.js";
import { type AgentProcess, type LaunchRequest, launchAgent } from "../launch/launch-agent.js";

/** The name of our MCP server, which agents put before the names of its tools. */
export const SERVER_NAME = "attractor";

/** For each request but a prompt. Loading a long session is the slowest of them. */
const ANSWER_WITHIN_MS = 120_000;
/** A stage that is stopped has five seconds in all. */
const CANCEL_WITHIN_MS = 3000;
/** An agent writes out its session when its input ends. */
const EXIT_WITHIN_MS = 500;
const STDERR_SHOWN = 600;

const count = z.number().nonnegative();
/** Not in the stable schema, though most agents send it. */
const usageSchema = z.object({
  inputTokens: count,
  outputTokens: count,
  totalTokens: count.nullish(),
  thoughtTokens: count.nullish(),
  cachedReadTokens: count.nullish(),
  cachedWriteTokens: count.nullish(),
});
const modelsSchema = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });
const promptReplySchema = z.object({
  stopReason: z.string(),
  usage: usageSchema.optional().catch(undefined),
  _meta: modelsSchema.optional().catch(undefined),
});

export type ReportedUsage = z.output<typeof usageSchema>;
export type PromptReply = z.output<typeof promptReplySchema>;

export interface Program {
  readonly name: string;
  readonly definition: AgentDefinition;
}

/** What an agent sends of its own accord. */
export interface Listener {
  onUpdate(update: acp.SessionUpdate): void;
  onPermissionRequest(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
}

/** The process ended while a request waited. */
export class AgentExited extends Error {
  override readonly name = "AgentExited";
}

export class AgentConnection {
  /** Hears the updates of the session. With none, as while a load replays its history, they are dropped. */
  listener: Listener | undefined;
  sessionId = "";
  options: readonly acp.SessionConfigOption[] = [];
  modes: acp.SessionModeState | undefined;
  readonly #launch: LaunchRequest;
  readonly #process: AgentProcess;
  readonly #link: acp.ClientConnection;
  #canLoad = false;

  private constructor(launch: LaunchRequest, process: AgentProcess) {
    this.#launch = launch;
    this.#process = process;
    const output = Readable.toWeb(process.stdout) as ReadableStream<Uint8Array>;
    this.#link = acp
      .client({ name: SERVER_NAME })
      .onNotification("session/update", ({ params }) => {
        if (params.sessionId === this.sessionId) this.listener?.onUpdate(params.update);
      })
      .onRequest(
        "session/request_permission",
        ({ params }) => this.listener?.onPermissionRequest(params) ?? { outcome: { outcome: "cancelled" } },
      )
      .connect(acp.ndJsonStream(Writable.toWeb(process.stdin), output));
    // A process that it started may hold its output open. What it wrote before it ended is still read.
    process.exited.then(() => setTimeout(() => this.#link.close(), EXIT_WITHIN_MS).unref());
  }

  /** Starts the agent. We offer it no files or terminals of ours, so all that it does is done in its sandbox. */
  static async open(launch: LaunchRequest, whileItStarts?: () => Promise<unknown>): Promise<AgentConnection> {
    const connection = new AgentConnection(launch, await launchAgent(launch));
    try {
      await whileItStarts?.();
      const { protocolVersion, agentCapabilities } = await connection.#ask("initialize", {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientInfo: { name: SERVER_NAME, version: manifest.version },
      });
      if (protocolVersion !== acp.PROTOCOL_VERSION)
        throw new Error(`It speaks version ${protocolVersion} of the protocol, and not ${acp.PROTOCOL_VERSION}.`);
      connection.#canLoad = agentCapabilities?.loadSession === true;
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  get isOpen(): boolean {
    return !this.#link.signal.aborted;
  }

  /** Sentences on the connections that the sandbox has not made for it. They may be why it failed. */
  get refusals(): string[] {
    return this.#process.refusals?.() ?? [];
  }

  async newSession(): Promise<void> {
    const session = await this.#ask("session/new", this.#place);
    this.#enter(session.sessionId, session);
  }

  /** Resolves to false if the agent cannot load sessions, or no longer has this one. */
  async loadSession(sessionId: string): Promise<boolean> {
    if (!this.#canLoad) return false;
    try {
      this.#enter(sessionId, await this.#ask("session/load", { ...this.#place, sessionId }));
      return true;
    } catch (error) {
      if (error instanceof acp.RequestError) return false;
      throw error;
    }
  }

  async setOption(configId: string, value: string): Promise<void> {
    const reply = await this.#ask("session/set_config_option", { sessionId: this.sessionId, configId, value });
    this.options = reply?.configOptions ?? this.options;
  }

  async setMode(modeId: string): Promise<void> {
    await this.#ask("session/set_mode", { sessionId: this.sessionId, modeId });
  }

  /** The signal cancels the prompt, and ends an agent that does not heed that. */
  async prompt(text: string, signal: AbortSignal): Promise<PromptReply> {
    if (signal.aborted) return { stopReason: "cancelled" };
    const { sessionId } = this;
    let timer: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      timer = setTimeout(() => this.#link.close(), CANCEL_WITHIN_MS);
      this.#link.agent.notify("session/cancel", { sessionId }).catch(() => this.#link.close());
    };
    signal.addEventListener("abort", cancel);
    try {
      const reply = await this.#link.agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      return promptReplySchema.catch({ stopReason: "unknown" }).parse(reply);
    } catch (error) {
      if (!signal.aborted) throw await this.#explained(error);
      if (!this.isOpen) await this.#process.stop();
      return { stopReason: "cancelled" };
    } finally {
      signal.removeEventListener("abort", cancel);
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    this.#link.close();
    this.#process.stdin.end();
    await this.#exit();
    await this.#process.stop();
  }

  get #place(): acp.NewSessionRequest {
    const { bridge, sessionMeta } = this.#process;
    const mcpServers = bridge ? [{ name: SERVER_NAME, command: bridge.command, args: [...bridge.args], env: [] }] : [];
    return { cwd: this.#launch.sandbox.workingDirectory, mcpServers, _meta: sessionMeta };
  }

  #enter(sessionId: string, state: acp.LoadSessionResponse | null): void {
    this.sessionId = sessionId;
    this.options = state?.configOptions ?? [];
    this.modes = state?.modes ?? undefined;
  }

  async #ask<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    const { signal } = this.#launch;
    const late = new Error(`It did not answer ${method} in ${ANSWER_WITHIN_MS / 1000} s.`);
    const timer = setTimeout(() => this.#link.close(late), ANSWER_WITHIN_MS);
    const giveUp = (): void => this.#link.close();
    signal.throwIfAborted();
    signal.addEventListener("abort", giveUp);
    try {
      return await this.#link.agent.request(method, params);
    } catch (error) {
      throw error === late ? error : await this.#explained(error);
    } finally {
      signal.removeEventListener("abort", giveUp);
      clearTimeout(timer);
    }
  }

  /** A connection that broke says nothing of why. The process's end does. */
  async #explained(error: unknown): Promise<unknown> {
    if (error instanceof acp.RequestError && this.isOpen) return error;
    const exit = await this.#exit();
    if (!exit) return error instanceof acp.RequestError ? error : new AgentExited("It closed its output.");
    const how = exit.signal ? `was ended by ${exit.signal}` : `exited with status ${exit.code}`;
    return new AgentExited(`It ${how}. ${tailOf(exit.stderr.trim(), STDERR_SHOWN)}`.trim());
  }

  async #exit(): Promise<Awaited<AgentProcess["exited"]> | undefined> {
    const waited = new AbortController();
    const timeUp = delay(EXIT_WITHIN_MS, undefined, { signal: waited.signal });
    return Promise.race([this.#process.exited, timeUp]).finally(() => waited.abort());
  }
}
