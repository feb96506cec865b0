import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "@attractor/agent/internal";
import { AuthenticationError, ConfigurationError } from "@attractor/llm";

const CODES = { invalid: -32602, failed: -32603, needsLogin: -32000, notFound: -32002 };

/** An error for the client to show. The SDK's own constructors would put their words before the message, or hide it. */
export function protocolError(kind: keyof typeof CODES, message: string): RequestError {
  return new RequestError(CODES[kind], message);
}

/** Any failure as an error of the protocol. A missing or refused key has a code of its own. */
export function toProtocolError(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  const lacksKey = error instanceof ConfigurationError || error instanceof AuthenticationError;
  return protocolError(lacksKey ? "needsLogin" : "failed", messageOf(error));
}
