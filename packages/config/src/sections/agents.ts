import { BUILT_IN_AGENT } from "@attractor/pipeline/internal/values";
import * as z from "zod";
import { count, domains, duration, setting, text, variableName } from "./setting.js";

export const agent = setting("the [agent](outside-agents.md) for the stages that name none", text().optional(), {
  variable: "ATTRACTOR_AGENT",
  flag: "--agent",
  unset: `\`${BUILT_IN_AGENT}\`, the built-in one`,
});

const definition = z.strictObject({
  command: setting("the program, which speaks the Agent Client Protocol", text().optional(), { unset: "the preset's" }),
  args: setting("its arguments", z.array(z.string()).optional()),
  env: setting("its variables", z.record(z.string(), z.string()).optional(), { isSecret: true }),
  key_variables: setting("the variables that may hold its API key", z.array(variableName()).optional()),
  domains: setting("what it may reach from the sandbox, besides a preset's", domains().optional()),
  state_folders: setting("where it keeps its login and sessions, besides a preset's", z.array(text()).optional(), {
    isPath: true,
  }),
  asks_permission: setting("it asks before each command and edit, so rules can bind it", z.boolean().optional(), {
    unset: "false",
  }),
  mode: setting("the id of the session mode that it works in", text().optional()),
  turn_timeout: setting("how long one turn may take", duration().optional(), { unset: "1h" }),
  max_tool_calls: setting("how many calls one turn may make", count().optional(), { unset: "500" }),
});

export const agents = z.record(z.string(), definition).default({});
