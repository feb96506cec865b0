import { knownProviders } from "@attractor/llm";
import * as z from "zod";
import { count, duration, setting, text, variableName } from "../setting.js";

const endpoint = z.strictObject({
  type: z.enum(Object.keys(knownProviders)).optional(),
  /** Checked with the references, since Ollama's may have no scheme. */
  base_url: text().optional(),
  api_key_env: variableName().optional(),
  headers: setting(z.record(z.string(), z.string()).optional(), { isSecret: true }),
  max_concurrency: count().optional(),
  timeout: duration().optional(),
});

export const providers = z.record(z.string(), endpoint).default({});
