import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import { ProviderError, SDKError } from "../errors/errors.js";
import { asObject, type JsonObject, parseJson } from "../model/json.js";
import { Message } from "../model/message.js";
import type { Request } from "../model/request.js";
import { planReply, type Script } from "./script.js";
import { anthropic } from "./wire-formats/anthropic.js";
import { chat } from "./wire-formats/chat.js";
import { gemini } from "./wire-formats/gemini.js";
import { ollama } from "./wire-formats/ollama.js";
import { responses } from "./wire-formats/responses.js";
import type { PlannedReply, ScriptedFailure, WireFormat } from "./wire-formats/wire-format.js";

/** A request as the server got it. Its model, text, tool calls, results and tools are read back into the unified form. */
export interface ReceivedRequest extends Request {
  provider: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: JsonObject;
}

/** A provider on loopback whose model is a script. */
export interface ScriptedServer {
  readonly url: string;
  /** Base URLs and dummy keys, for `Client.fromEnv` or a child process. */
  readonly env: Record<string, string>;
  readonly requests: ReceivedRequest[];
  close(): Promise<void>;
}

export const WIRE_FORMATS: WireFormat[] = [anthropic, responses, gemini, chat, ollama];
const KEY = "dummy-key-for-tests";

/** An error that no provider could send, such as a `NetworkError`, is acted out by dropping the connection. */
function failureOf(error: SDKError | ScriptedFailure): ScriptedFailure | undefined {
  if (!(error instanceof SDKError)) return { message: "A scripted failure.", ...error };
  if (!(error instanceof ProviderError)) return undefined;
  const { statusCode, retryable, message, errorCode, retryAfterMs } = error;
  return { status: statusCode ?? (retryable ? 500 : 400), message, code: errorCode, retryAfterMs };
}

function sendJson(response: ServerResponse, status: number, body: JsonObject, retryAfterMs?: number): void {
  if (retryAfterMs !== undefined) response.setHeader("retry-after-ms", retryAfterMs);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendReply(response: ServerResponse, format: WireFormat, reply: PlannedReply, model: string): void {
  const failure = reply.error && failureOf(reply.error);
  if (reply.error && !reply.hasContent) {
    if (failure) sendJson(response, failure.status, format.errorBody(failure), failure.retryAfterMs);
    else response.destroy();
    return;
  }
  const { content, closing } = format.frames(reply, model);
  const breaking = failure ? [format.frame(format.errorBody(failure))] : [];
  response.writeHead(200, { "content-type": format.contentType });
  response.end([...content, ...(reply.error ? breaking : closing)].join(""));
}

/**
 * Starts a server for tests that speaks the providers' wire protocols, so that the real adapters, or another process,
 * can be tested offline. Like a provider, it refuses a conversation whose tool calls and results do not pair up.
 */
export async function startScriptedServer(script: Script): Promise<ScriptedServer> {
  const requests: ReceivedRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ""] = (incoming.url ?? "").split("?");
    const body = asObject(parseJson(await readText(incoming)));
    const format = WIRE_FORMATS.find((candidate) => candidate.path.test(path));
    if (!format) return sendJson(response, 404, { error: { message: `There is nothing at ${path}.` } });

    const read = format.readRequest(body, path);
    const messages = read.messages.filter((message) => message.role !== "system" || Message.text(message) !== "");
    const request = { ...read, messages, provider: format.provider, path, headers: incoming.headers, body };
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const reply = await planReply(script, { n: requests.push(request) - 1, request, signal: gone.signal });
    return sendReply(response, format, reply, request.model);
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => {
      sendJson(response, 400, { error: { message: `The script threw ${error}` } });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${asObject(server.address()).port}`;

  return {
    url,
    env: {
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: url,
      OPENAI_API_KEY: KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      GEMINI_API_KEY: KEY,
      GEMINI_BASE_URL: url,
      OPENAI_COMPATIBLE_API_KEY: KEY,
      OPENAI_COMPATIBLE_BASE_URL: `${url}/v1`,
      OLLAMA_HOST: url,
    },
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
