import { realpath } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { Readable, Writable } from "node:stream";
import {
  type AgentCapabilities,
  type AgentContext,
  agent,
  type ListSessionsRequest,
  type ListSessionsResponse,
  type LoadSessionRequest,
  MessageTooLargeError,
  type NewSessionRequest,
  ndJsonStream,
  PROTOCOL_VERSION,
  type ResumeSessionRequest,
} from "@agentclientprotocol/sdk";
import manifest from "../../package.json" with { type: "json" };
import { protocolError, toProtocolError } from "./errors.js";
import type { AgentHost } from "./host.js";
import { ServedSession } from "./served-session.js";

export type { AgentHost, HostedSession, OpenRequest } from "./host.js";

const PAGE_SIZE = 100;

const CAPABILITIES: AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true },
  sessionCapabilities: { list: {}, resume: {}, close: {} },
};

interface ServeOptions {
  readonly host: AgentHost;
  readonly input: Readable;
  readonly output: Writable;
  readonly signal: AbortSignal;
}

/** Serves the coding agent to one client, until that goes away or `signal` aborts. Every session is closed by then. */
export async function serveAgent({ host, input, output, signal }: ServeOptions): Promise<void> {
  const sessions = new Sessions(host);
  const connection = agent({ name: "attractor" })
    .onRequest("initialize", ({ params }) => {
      sessions.showsNotices = Boolean(params.clientCapabilities?.session?.notices);
      const agentInfo = { name: "attractor", title: "Attractor", version: manifest.version };
      return { protocolVersion: PROTOCOL_VERSION, agentCapabilities: CAPABILITIES, authMethods: [], agentInfo };
    })
    .onRequest("session/new", ({ params, client }) =>
      answer(async () => {
        const session = await sessions.open(params, client);
        return { sessionId: session.id, ...session.introduce() };
      }),
    )
    .onRequest("session/load", ({ params, client }) =>
      answer(async () => {
        const session = await sessions.open(params, client);
        session.replay();
        return session.introduce();
      }),
    )
    .onRequest("session/resume", ({ params, client }) =>
      answer(async () => (await sessions.open(params, client)).introduce()),
    )
    .onRequest("session/list", ({ params }) => answer(() => listSessions(host, params)))
    .onRequest("session/close", ({ params }) => answer(() => sessions.close(params.sessionId)))
    .onRequest("session/prompt", ({ params, signal }) =>
      answer(async () => ({ stopReason: await sessions.get(params.sessionId).prompt(params.prompt, signal) })),
    )
    .onRequest("session/set_mode", ({ params }) =>
      answer(() => void sessions.get(params.sessionId).choose("mode", params.modeId)),
    )
    .onRequest("session/set_config_option", ({ params }) =>
      answer(() => ({ configOptions: sessions.get(params.sessionId).choose(params.configId, params.value) })),
    )
    .onNotification("session/cancel", ({ params }) => sessions.cancel(params.sessionId))
    .connect(ndJsonStream(Writable.toWeb(output), Readable.toWeb(input)));

  const close = (): void => connection.close();
  signal.addEventListener("abort", close);
  try {
    if (!signal.aborted) await connection.closed;
    if (connection.signal.reason instanceof MessageTooLargeError) throw connection.signal.reason;
  } finally {
    signal.removeEventListener("abort", close);
    close();
    await sessions.closeAll();
  }
}

async function answer<Response>(handle: () => Response | Promise<Response>): Promise<Response> {
  try {
    return await handle();
  } catch (error) {
    throw toProtocolError(error);
  }
}

/** The sessions that a client has open. */
class Sessions {
  showsNotices = false;
  readonly #host: AgentHost;
  readonly #open = new Map<string, ServedSession>();
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  get(id: string): ServedSession {
    const session = this.#open.get(id);
    if (session) return session;
    throw protocolError("notFound", `The session ${id} is not open. Load it, or start a new one.`);
  }

  /** One that is open already is opened again, since the client may have other MCP servers for it now. */
  open(
    request: NewSessionRequest | LoadSessionRequest | ResumeSessionRequest,
    client: AgentContext,
  ): Promise<ServedSession> {
    return this.#inTurn(async () => {
      const folder = await realFolder(request.cwd);
      const id = "sessionId" in request ? request.sessionId : undefined;
      if (id !== undefined) {
        if (!(await this.#host.list(folder)).some((stored) => stored.id === id))
          throw protocolError("notFound", `There is no stored session ${id} in ${folder}.`);
        await this.#release(id);
      }
      const { mcpServers = [] } = request;
      const session = await ServedSession.open(
        this.#host,
        { client, showsNotices: this.showsNotices },
        { folder, id, mcpServers },
      );
      this.#open.set(session.id, session);
      return session;
    });
  }

  cancel(id: string): void {
    this.#open.get(id)?.cancel();
  }

  close(id: string): Promise<void> {
    return this.#inTurn(() => this.#release(this.get(id).id));
  }

  closeAll(): Promise<void> {
    return this.#inTurn(async () => {
      const outcomes = await Promise.allSettled([...this.#open.keys()].map((id) => this.#release(id)));
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    });
  }

  async #release(id: string): Promise<void> {
    const session = this.#open.get(id);
    this.#open.delete(id);
    await session?.close();
  }

  /** Opening and closing take turns, so that no session is opened twice, or after the client has gone. */
  #inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
    const result = this.#lastChange.then(change, change);
    this.#lastChange = result;
    return result;
  }
}

async function realFolder(cwd: string): Promise<string> {
  if (!isAbsolute(cwd)) throw protocolError("invalid", `cwd must be an absolute path, and ${cwd} is not.`);
  return realpath(cwd).catch(() => {
    throw protocolError("invalid", `The workspace ${cwd} is not a directory.`);
  });
}

async function listSessions(host: AgentHost, { cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
  const stored = await host.list(cwd ? await realFolder(cwd) : undefined);
  const start = cursor ? stored.findIndex(({ id }) => id === cursor) : 0;
  if (start < 0) throw protocolError("invalid", `${cursor} is no cursor of this list. List it from the start.`);
  const sessions = stored.slice(start, start + PAGE_SIZE).map(({ id, updatedAt, summary }) => ({
    sessionId: id,
    cwd: cwd || summary.workingDirectory,
    title: summary.title,
    updatedAt: new Date(updatedAt).toISOString(),
  }));
  return { sessions, nextCursor: stored[start + PAGE_SIZE]?.id };
}
