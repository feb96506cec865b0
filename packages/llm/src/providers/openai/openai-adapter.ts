import { bearer, HttpAdapter } from "../../adapter/http-adapter.js";
import type { ConnectionOptions } from "../../transport/connection-options.js";
import { buildRequest } from "./build-request.js";
import { ResponsesDecoder } from "./decoder.js";

/** How to reach OpenAI. The base URL ends in `/v1`. */
export interface OpenAIOptions extends ConnectionOptions {
  organization?: string;
  project?: string;
}

/** OpenAI's Responses API. It asks the server to store nothing. */
export class OpenAIAdapter extends HttpAdapter {
  constructor(options: OpenAIOptions) {
    const { apiKey, organization, project } = options;
    super("openai", options, {
      headers: { authorization: bearer(apiKey), "openai-organization": organization, "openai-project": project },
      accepts: ({ kind, mediaType }) => kind === "document" || /^image\/(png|jpeg|gif|webp)$/.test(mediaType),
      buildRequest,
      Decoder: ResponsesDecoder,
      modelsPath: "models",
    });
  }
}
