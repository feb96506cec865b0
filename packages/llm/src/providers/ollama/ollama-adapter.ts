import { bearer, HttpAdapter } from "../../adapter/http-adapter.js";
import type { ModelInfo } from "../../catalog/catalog.js";
import { asNumber, asObject } from "../../model/json.js";
import type { CallOptions, ToolChoice } from "../../model/request.js";
import type { ConnectionOptions } from "../../transport/connection-options.js";
import { jsonLinesFraming } from "../../transport/framing.js";
import { buildRequest } from "./build-request.js";
import { OllamaDecoder } from "./decoder.js";

/** How to reach Ollama. The base URL is without `/api`. */
export interface OllamaOptions extends ConnectionOptions {
  /** The window to ask for, which costs memory. Default 32,768. It is never more than the model's own. */
  contextWindow?: number;
  /** Reads tool calls that the model printed as text. Default true. */
  recoverToolCalls?: boolean;
}

const DEFAULT_WINDOW = 32_768;

/** Ollama's own API, which unlike its OpenAI-compatible one can set the context window. */
export class OllamaAdapter extends HttpAdapter {
  readonly #wantedWindow: number;
  readonly #models = new Map<string, ModelInfo>();

  constructor(options: OllamaOptions = {}) {
    const { contextWindow = DEFAULT_WINDOW, recoverToolCalls = true } = options;
    super(
      "ollama",
      { ...options, baseUrl: options.baseUrl?.replace(/\/(api|v1)\/*$/, "") },
      {
        headers: { authorization: bearer(options.apiKey) },
        accepts: ({ kind, url }) => kind === "image" && !url,
        buildRequest: (context) =>
          buildRequest(context, context.request.contextWindow ?? context.info?.contextWindow ?? contextWindow),
        framing: jsonLinesFraming,
        Decoder: OllamaDecoder,
        servesOpenModels: true,
        recoversCalls: recoverToolCalls,
        modelsPath: "api/tags",
      },
    );
    this.#wantedWindow = contextWindow;
  }

  override supportsToolChoice(mode: ToolChoice["mode"]): boolean {
    return mode === "auto" || mode === "none";
  }

  /** The window that requests for this model ask for. */
  async contextWindow(model: string, { abortSignal }: CallOptions = {}): Promise<number> {
    return (await this.modelInfo(model, abortSignal))?.contextWindow ?? this.#wantedWindow;
  }

  /**
   * Asks the server, once for each model.
   * @internal
   */
  protected override async modelInfo(model: string, signal?: AbortSignal): Promise<ModelInfo | undefined> {
    if (this.#models.has(model)) return this.#models.get(model);
    const shown = await this.connection.probe({ path: "api/show", body: { model } }, signal);
    if (!shown) return undefined;
    const facts = asObject(shown.model_info);
    const ownWindow = asNumber(facts[`${facts["general.architecture"]}.context_length`]);
    const can = (what: string): boolean => !Array.isArray(shown.capabilities) || shown.capabilities.includes(what);
    const info: ModelInfo = {
      id: model,
      provider: this.name,
      displayName: model,
      contextWindow: Math.min(this.#wantedWindow, ownWindow ?? this.#wantedWindow),
      supportsTools: can("tools"),
      supportsVision: can("vision"),
      supportsReasoning: can("thinking"),
      aliases: [],
    };
    this.#models.set(model, info);
    return info;
  }
}
