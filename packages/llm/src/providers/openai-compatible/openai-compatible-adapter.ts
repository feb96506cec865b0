import { bearer, HttpAdapter } from "../../adapter/http-adapter.js";
import { ConfigurationError } from "../../errors/errors.js";
import { asNumber, asObject } from "../../model/json.js";
import type { CallOptions } from "../../model/request.js";
import type { ConnectionOptions } from "../../transport/connection-options.js";
import { buildRequest } from "./build-request.js";
import { ChatDecoder } from "./decoder.js";
import { type ChatQuirks, isPresetName, PRESETS, type PresetName } from "./presets.js";

/** How to reach a server that speaks Chat Completions: a preset, a base URL that ends in `/v1`, or both. */
export interface OpenAICompatibleOptions extends ConnectionOptions {
  preset?: PresetName;
  /** Laid over the preset's. */
  quirks?: ChatQuirks;
  /** The window of the server's models, if the server does not say. */
  contextWindow?: number;
}

/** Chat Completions, as gateways, other vendors and local servers speak it. */
export class OpenAICompatibleAdapter extends HttpAdapter {
  readonly #contextWindow: number | undefined;

  constructor(options: OpenAICompatibleOptions) {
    const { preset = "openai-compatible" } = options;
    if (!isPresetName(preset)) {
      throw new ConfigurationError(`Unknown preset "${preset}". The presets are: ${Object.keys(PRESETS).join(", ")}.`);
    }
    const quirks: ChatQuirks = { ...PRESETS[preset], ...options.quirks };
    super(preset, options, {
      headers: { authorization: bearer(options.apiKey) },
      callIds: quirks.callIds ?? /^[\w-]{1,40}$/,
      accepts: ({ kind, url, mediaType }) =>
        (quirks.media?.includes(kind) ?? true) && (kind !== "audio" || (!url && /wav|mp3|mpeg/.test(mediaType))),
      buildRequest: (context) => buildRequest(context, quirks),
      Decoder: ChatDecoder,
      servesOpenModels: true,
      recoversCalls: quirks.recoverToolCalls,
      modelsPath: "models",
    });
    this.#contextWindow = options.contextWindow;
  }

  /** Asks the server, unless the window was given or the catalog has the model. */
  async contextWindow(model: string, { abortSignal }: CallOptions = {}): Promise<number | undefined> {
    const known = this.#contextWindow ?? (await this.modelInfo(model))?.contextWindow;
    if (known) return known;
    const ask = (path: string) => this.connection.probe({ path }, abortSignal);
    if (this.name === "lmstudio") {
      return asNumber((await ask(`../api/v0/models/${model}`))?.loaded_context_length);
    }
    const models = [(await ask("models"))?.data].flat().map(asObject);
    const entry = models.find(({ id }) => id === model) ?? (models.length === 1 ? models[0] : undefined) ?? {};
    if (entry.owned_by === "llamacpp") {
      // Its list has the window that the model was trained with. What each request gets is in its settings.
      const settings = await ask(`../props?model=${encodeURIComponent(model)}`);
      return asNumber(asObject(settings?.default_generation_settings).n_ctx) || undefined;
    }
    return asNumber(entry.max_model_len ?? entry.context_length ?? entry.context_window ?? entry.max_context_length);
  }
}
