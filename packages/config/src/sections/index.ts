import * as z from "zod";
import { home, theme } from "./general.js";
import { limits } from "./limits.js";
import { log } from "./log.js";
import { mcp } from "./mcp.js";
import { memory } from "./memory.js";
import { model, models, provider, roles } from "./models.js";
import { permissions } from "./permissions.js";
import { planning } from "./planning.js";
import { providers } from "./providers.js";
import { sandbox } from "./sandbox.js";
import { server } from "./server.js";
import { systemPrompt } from "./system-prompt.js";
import { temporal } from "./temporal.js";
import { verification } from "./verification.js";

/**
 * Every setting, in the order of `attractor config`. A new section is a file in this folder and a line here: its layers,
 * origins, variables, trust and spelling suggestions follow from its schema.
 */
export const settingsSchema = z.strictObject({
  model,
  provider,
  home,
  theme,
  providers,
  models,
  roles,
  permissions,
  sandbox,
  mcp,
  limits,
  planning,
  verification,
  memory,
  system_prompt: systemPrompt,
  server,
  temporal,
  log,
});

/** The settings under the keys of the file. Times are in milliseconds, and paths are absolute. */
export type Settings = z.output<typeof settingsSchema>;
