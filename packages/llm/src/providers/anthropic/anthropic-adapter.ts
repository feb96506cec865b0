import { bearer, HttpAdapter } from "../../adapter/http-adapter.js";
import type { ToolChoice } from "../../model/request.js";
import type { ConnectionOptions } from "../../transport/connection-options.js";
import { buildRequest } from "./build-request.js";
import { AnthropicDecoder } from "./decoder.js";
import { takesToolChoice } from "./model-traits.js";

/** How to reach Anthropic. The base URL is without `/v1`. */
export interface AnthropicOptions extends ConnectionOptions {
  /** Sent as a bearer token, for gateways that want one instead of a key. */
  authToken?: string;
  /** The `anthropic-version` header. Default 2023-06-01. */
  apiVersion?: string;
}

/** Anthropic's Messages API. */
export class AnthropicAdapter extends HttpAdapter {
  constructor(options: AnthropicOptions) {
    const { apiKey, authToken, apiVersion = "2023-06-01" } = options;
    const baseUrl = options.baseUrl?.replace(/\/v1\/*$/, "");
    super(
      "anthropic",
      { ...options, baseUrl, apiKey: apiKey ?? authToken },
      {
        headers: { "x-api-key": apiKey, authorization: bearer(authToken), "anthropic-version": apiVersion },
        accepts: ({ mediaType }) => /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/.test(mediaType),
        buildRequest: (context) => buildRequest(context, apiVersion),
        Decoder: AnthropicDecoder,
        modelsPath: "v1/models?limit=1000",
      },
    );
  }

  override supportsToolChoice(mode: ToolChoice["mode"], model = ""): boolean {
    return takesToolChoice(model, mode);
  }
}
