import { knownProviders } from "@attractor/llm";
import { reasoningEfforts } from "@attractor/llm/internal";
import { modelRoles } from "@attractor/pipeline/internal/values";
import * as z from "zod";
import { always, count, duration, setting, text, variableName } from "./setting.js";

const TEMPERATURES = "must be from 0 to 2";

export const model = setting(
  "an id, an alias, a name of yours or a role, for sessions and for stages that name none",
  text().optional(),
  {
    variable: "ATTRACTOR_MODEL",
    flag: "--model",
    unset: "chosen from the keys that are set",
    safeUntrusted: always,
    resets: "provider",
  },
);

export const provider = setting("who serves `model`. A later layer's `model` leaves it behind", text().optional(), {
  variable: "ATTRACTOR_PROVIDER",
  flag: "--provider",
  unset: "from the model",
  safeUntrusted: always,
});

const endpoint = z.strictObject({
  type: setting("the known provider whose protocol it speaks", z.enum(Object.keys(knownProviders)).optional(), {
    unset: "its name if that is known, else openai-compatible",
  }),
  // Checked with the references, since Ollama's may have no scheme.
  base_url: setting("its address", text().optional()),
  api_key_env: setting("the variable that holds its key, never the key itself", variableName().optional()),
  headers: setting("more headers for each request", z.record(z.string(), z.string()).optional(), { isSecret: true }),
  max_concurrency: setting("how many requests it is sent at once", count().optional()),
  timeout: setting("how long it may be silent", duration().optional()),
});

export const providers = z.record(z.string(), endpoint).default({});

const namedModel = z.strictObject({
  model: setting("the model's id or alias", text().optional(), { unset: "the name itself", resets: "provider" }),
  provider: setting("who serves it", text().optional()),
  temperature: setting("from 0 to 2", z.number().min(0, TEMPERATURES).max(2, TEMPERATURES).optional()),
  max_output_tokens: setting("the longest reply", count().optional()),
  context_window: setting("its window in tokens. Ollama is asked for this window", count().optional()),
  effort: setting("how hard it thinks", z.enum(reasoningEfforts).optional()),
});

export const models = setting("models under names of your own", z.record(z.string(), namedModel).default({}), {
  safeUntrusted: always,
});

const price = (): z.ZodNumber => z.number().min(0, "must be 0 or more");

const modelPrices = z.strictObject({
  input: setting("US dollars for a million tokens of input", price()),
  output: setting("the same, of output", price()),
  cache_read: setting("the same, read from the cache", price().optional(), { unset: "as input" }),
  cache_write: setting("the same, written to the cache", price().optional(), { unset: "as input" }),
});

export const prices = setting("what models cost, by their ids", z.record(z.string(), modelPrices).default({}));

const roleModels = modelRoles.map(
  (role) =>
    [
      role,
      setting(`the model for the role \`${role}\`, or an agent as \`agent:NAME\``, text().optional(), {
        unset: "the default model",
        safeUntrusted: always,
      }),
    ] as const,
);

export const roles = z.strictObject(Object.fromEntries(roleModels)).prefault({});
