import type { Config } from "@attractor/config";
import { checkProviders, findModels, mentions } from "@attractor/host";
import { knownProviders } from "@attractor/llm";
import { modelsTable } from "@attractor/tui/listings";
import { counted, harmlessLine } from "@attractor/tui/text";
import type { Command } from "commander";
import { cwdFlag, jsonFlag } from "../flags/common.js";
import { readSettings, warnOfWaiting } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { print, printJson } from "../terminal/print.js";

/** A longer list is a gateway's, and is only counted unless it is asked for. */
const MOST_LISTED = 12;
const FOOTNOTE = "Prices are US dollars for a million tokens. Any other id that a provider offers works too.";

interface ModelsFlags {
  readonly check?: boolean;
  readonly cwd?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[text]", "only the models whose provider, id or alias has this in it")
    .option("--check", "ask each configured provider, and Ollama, what it offers now")
    .addOption(cwdFlag())
    .addOption(jsonFlag("model, or with --check each provider"))
    .action(models);
}

async function models(text: string | undefined, { check, cwd, json }: ModelsFlags): Promise<void> {
  const config = readSettings({ workspace: cwd });
  await (check ? ask : list)(config, text, json);
}

function list(config: Config, text: string | undefined, json = false): void {
  const found = findModels(config, text);
  if (found.length === 0) throw new UsageError("No model matches. A local server's are listed by --check.");
  if (json) found.forEach(printJson);
  else print(`${modelsTable(found)}\n\n${FOOTNOTE}`);
}

async function ask(config: Config, text: string | undefined, json = false): Promise<void> {
  warnOfWaiting(config);
  const answers = await checkProviders(config);
  if (answers.some(({ problem, isConfigured }) => problem && isConfigured)) process.exitCode = ExitStatus.failed;
  for (const { provider, models: offered = [], problem, isConfigured } of answers) {
    const shown = offered.filter((id) => mentions([provider, id], text));
    if (json) printJson({ provider, ok: problem === undefined, problem, models: shown });
    else if (problem) print(`${provider}: ${isConfigured ? `failed. ${problem}` : "not running"}`);
    else {
      const isListed = text !== undefined || shown.length <= MOST_LISTED || knownProviders[provider]?.local;
      const hint = isListed ? "" : ` (to list them: attractor models --check ${provider})`;
      print(`${provider}: ok, ${counted(offered.length, "model")}${hint}`);
      if (isListed) for (const id of shown) print(`  ${harmlessLine(id)}`);
    }
  }
}
