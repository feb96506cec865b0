import { HttpAdapter } from "../../adapter/http-adapter.js";
import type { ConnectionOptions } from "../../transport/connection-options.js";
import { buildRequest } from "./build-request.js";
import { GeminiDecoder } from "./decoder.js";

/** Google's generateContent API. `/v1beta` is added to a base URL that names no version. */
export class GeminiAdapter extends HttpAdapter {
  constructor(options: ConnectionOptions) {
    const version = /\/v\d\w*(\/|$)/.test(options.baseUrl ?? "") ? "" : "v1beta/";
    super("gemini", options, {
      headers: { "x-goog-api-key": options.apiKey },
      accepts: () => true,
      buildRequest(context) {
        const { path, body } = buildRequest(context);
        return { path: version + path, body };
      },
      Decoder: GeminiDecoder,
      modelsPath: `${version}models?pageSize=1000`,
    });
  }
}
