import { reasoningEfforts } from "@attractor/llm/internal";
import { modelRoles } from "@attractor/pipeline/internal/values";
import * as z from "zod";
import { always, count, setting, text } from "../setting.js";

export const model = setting(text().optional(), {
  variable: "ATTRACTOR_MODEL",
  flag: "--model",
  harmless: always,
  resets: "provider",
});

export const provider = setting(text().optional(), {
  variable: "ATTRACTOR_PROVIDER",
  flag: "--provider",
  harmless: always,
});

const namedModel = z.strictObject({
  /** By default, the name is the model's own id. */
  model: setting(text().optional(), { resets: "provider" }),
  provider: text().optional(),
  temperature: z.number().min(0, "must be from 0 to 2").max(2, "must be from 0 to 2").optional(),
  max_output_tokens: count().optional(),
  context_window: count().optional(),
  effort: z.enum(reasoningEfforts).optional(),
});

export const models = setting(z.record(z.string(), namedModel).default({}), { harmless: always });

const roleModels = Object.fromEntries(modelRoles.map((role) => [role, text().optional()]));

export const roles = setting(z.strictObject(roleModels).prefault({}), { harmless: always });
