import type { ToolCall } from "../model/content.js";
import type { Response } from "../model/response.js";
import type { Usage } from "../model/usage.js";

/** What any error can be given. */
export interface SDKErrorOptions extends ErrorOptions {
  retryable?: boolean;
  retryAfterMs?: number;
}

/** The base of every error that this library throws. */
export class SDKError extends Error {
  override readonly name: string = "SDKError";
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;
  /** How long the provider asked us to wait. */
  readonly retryAfterMs: number | undefined;
  /** What the failed call is known to have used, and so may be billed. */
  declare usage?: Usage;
  declare costUsd?: number;

  constructor(message: string, options: SDKErrorOptions = {}) {
    super(message, options);
    this.retryable = options.retryable ?? new.target.retryableByDefault;
    this.retryAfterMs = options.retryAfterMs;
  }

  protected static readonly retryableByDefault: boolean = false;

  /** Unlike other errors, this one keeps its message in JSON. */
  toJSON(): object {
    return { ...this, message: this.message };
  }
}

/** What a provider said about a failure. */
export interface ProviderErrorOptions extends SDKErrorOptions {
  provider: string;
  statusCode?: number;
  errorCode?: string;
  requestId?: string;
  raw?: unknown;
}

/** A failure that the provider reported. One of no known kind is taken to be transient. */
export class ProviderError extends SDKError {
  override readonly name: string = "ProviderError";
  protected static override readonly retryableByDefault: boolean = true;
  readonly provider: string;
  readonly statusCode: number | undefined;
  readonly errorCode: string | undefined;
  readonly requestId: string | undefined;
  /** The body of the provider's answer. */
  readonly raw: unknown;

  constructor(message: string, options: ProviderErrorOptions) {
    super(message, options);
    this.provider = options.provider;
    this.statusCode = options.statusCode;
    this.errorCode = options.errorCode;
    this.requestId = options.requestId;
    this.raw = options.raw;
  }
}

/** The key is wrong, expired or missing. */
export class AuthenticationError extends ProviderError {
  override readonly name = "AuthenticationError";
  protected static override readonly retryableByDefault = false;
}

/** The key may not do this. */
export class AccessDeniedError extends ProviderError {
  override readonly name = "AccessDeniedError";
  protected static override readonly retryableByDefault = false;
}

/** There is no such model or endpoint. */
export class NotFoundError extends ProviderError {
  override readonly name = "NotFoundError";
  protected static override readonly retryableByDefault = false;
}

/** The provider refused the request as malformed. */
export class InvalidRequestError extends ProviderError {
  override readonly name = "InvalidRequestError";
  protected static override readonly retryableByDefault = false;
}

/** Too many requests or tokens for now. */
export class RateLimitError extends ProviderError {
  override readonly name = "RateLimitError";
}

/** The provider failed or is overloaded. */
export class ServerError extends ProviderError {
  override readonly name = "ServerError";
}

/** A safety filter refused the request. */
export class ContentFilterError extends ProviderError {
  override readonly name = "ContentFilterError";
  protected static override readonly retryableByDefault = false;
}

/** The conversation does not fit the model's window. */
export class ContextLengthError extends ProviderError {
  override readonly name = "ContextLengthError";
  protected static override readonly retryableByDefault = false;
}

/** The account is out of money or allowance, and a short wait will not help. */
export class QuotaExceededError extends ProviderError {
  override readonly name = "QuotaExceededError";
  protected static override readonly retryableByDefault = false;
}

/** A time limit passed. A connection that stalled is retryable; a limit that the caller set on the whole call is not. */
export class RequestTimeoutError extends SDKError {
  override readonly name = "RequestTimeoutError";
}

/** The caller's signal cancelled the call. */
export class AbortError extends SDKError {
  override readonly name = "AbortError";
}

/** The provider could not be reached. */
export class NetworkError extends SDKError {
  override readonly name = "NetworkError";
  protected static override readonly retryableByDefault = true;
}

/** A stream was cut short or could not be read. */
export class StreamError extends SDKError {
  override readonly name = "StreamError";
  protected static override readonly retryableByDefault = true;
}

/** The model cannot honour the `toolChoice`. */
export class UnsupportedToolChoiceError extends SDKError {
  override readonly name = "UnsupportedToolChoiceError";
}

/** The client or the request is set up wrongly. Nothing was sent. */
export class ConfigurationError extends SDKError {
  override readonly name = "ConfigurationError";
}

/** A tool call's arguments are not JSON, or do not match the tool's schema. */
export class InvalidToolCallError extends SDKError {
  override readonly name = "InvalidToolCallError";
  readonly toolCall: ToolCall;

  constructor(message: string, toolCall: ToolCall) {
    super(message);
    this.toolCall = toolCall;
  }
}

/** The reply is not the object that was asked for. */
export class NoObjectGeneratedError extends SDKError {
  override readonly name = "NoObjectGeneratedError";
  /** The reply, which was paid for. */
  readonly response: Response;

  constructor(message: string, response: Response) {
    super(message);
    this.response = response;
  }
}
