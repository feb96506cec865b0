/** How a provider is found in the environment. */
export interface KnownProvider {
  /** The first that is set holds the key. */
  keyVariables: readonly string[];
  urlVariable: string;
  baseUrl: string;
  /** Runs on the user's own machine, so it needs no key and may be slow to start. */
  local?: boolean;
}

const hosted = (prefix: string, baseUrl: string, ...otherKeys: string[]): KnownProvider => ({
  keyVariables: [`${prefix}_API_KEY`, ...otherKeys],
  urlVariable: `${prefix}_BASE_URL`,
  baseUrl,
});

const local = (prefix: string, baseUrl: string): KnownProvider => ({ ...hosted(prefix, baseUrl), local: true });

/** The providers that need no setting up but their variables, by name. */
export const knownProviders: Readonly<Record<string, Readonly<KnownProvider>>> = {
  // In the order in which one becomes the default.
  anthropic: hosted("ANTHROPIC", "https://api.anthropic.com", "ANTHROPIC_AUTH_TOKEN"),
  openai: hosted("OPENAI", "https://api.openai.com/v1"),
  gemini: hosted("GEMINI", "https://generativelanguage.googleapis.com", "GOOGLE_API_KEY"),
  openrouter: hosted("OPENROUTER", "https://openrouter.ai/api/v1"),
  groq: hosted("GROQ", "https://api.groq.com/openai/v1"),
  deepseek: hosted("DEEPSEEK", "https://api.deepseek.com"),
  xai: hosted("XAI", "https://api.x.ai/v1"),
  mistral: hosted("MISTRAL", "https://api.mistral.ai/v1"),
  ollama: { ...local("OLLAMA", "http://127.0.0.1:11434"), urlVariable: "OLLAMA_HOST" },
  vllm: local("VLLM", "http://127.0.0.1:8000/v1"),
  llamacpp: local("LLAMACPP", "http://127.0.0.1:8080/v1"),
  lmstudio: local("LMSTUDIO", "http://127.0.0.1:1234/v1"),
  "openai-compatible": hosted("OPENAI_COMPATIBLE", ""),
};

export function knownProvider(name: string): KnownProvider | undefined {
  return Object.entries(knownProviders).find(([known]) => known === name)?.[1];
}

/** The names of all the environment variables that hold a model provider's key. */
export const providerKeyVariables: readonly string[] = Object.values(knownProviders).flatMap(
  (provider) => provider.keyVariables,
);

/** The known providers that charge for each token, wherever their address leads. */
export const hostedProviders: readonly string[] = Object.entries(knownProviders)
  .filter(([, provider]) => !provider.local && provider.baseUrl !== "")
  .map(([name]) => name);
