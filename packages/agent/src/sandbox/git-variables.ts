import type { Variables } from "../environment/variables.js";
import { type HostVariables, tryProgram } from "./try-program.js";

/** Settings that let `git commit` work where signing keys are hidden and the configuration cannot be written. */
export async function gitSettings(workspace: string, env: HostVariables): Promise<[string, string][]> {
  const identity = await tryProgram(["git", "config", "--get-regexp", String.raw`^user\.(name|email)$`], env, {
    cwd: workspace,
  });
  const configured = (key: string): string | undefined =>
    identity.text
      .split("\n")
      .findLast((line) => line.startsWith(`${key} `))
      ?.slice(key.length + 1);
  return [
    ["commit.gpgsign", "false"],
    ["tag.gpgsign", "false"],
    ["user.name", configured("user.name") ?? "Attractor"],
    ["user.email", configured("user.email") ?? env.EMAIL ?? "attractor@localhost"],
  ];
}

/** The variables that add git settings to those that `env` already passes. */
export function gitVariables(settings: [string, string][], env: Variables): Variables {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(first + settings.length) };
}
