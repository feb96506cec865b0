import { type Config, checkProviders, createClient } from "@attractor/config";
import { getModelInfo, knownProviders, listModels, type ModelInfo } from "@attractor/llm";
import { formatTable, harmlessLine } from "@attractor/tui/text";
import type { Command } from "commander";
import { ExitStatus } from "../exit-status.js";
import { readSettings, warnOfWaiting } from "../settings.js";
import { print, printJson } from "../terminal/print.js";
import { UsageError } from "../usage-error.js";

/** A longer list is a gateway's, and is only counted unless it is asked for. */
const MOST_LISTED = 12;

export function define(command: Command): void {
  command
    .argument("[text]", "only the models whose provider, id or alias has this in it")
    .option("--check", "ask each configured provider, and Ollama, what it offers now")
    .option("--cwd <dir>", "the workspace (default: the current directory)")
    .option("--json", "print one line of JSON for each model, or with --check each provider")
    .action(
      async (text: string | undefined, { check, cwd, json }: { check?: boolean; cwd?: string; json?: boolean }) => {
        const config = readSettings({ workspace: cwd });
        const matches = (...words: (string | undefined)[]): boolean =>
          words.some((word) => word?.toLowerCase().includes(text?.toLowerCase() ?? ""));
        if (check) await ask(config, { matches, json, listAll: text !== undefined });
        else list(config, { matches, json });
      },
    );
}

interface View {
  matches(...words: (string | undefined)[]): boolean;
  readonly json?: boolean;
  readonly listAll?: boolean;
}

function list(config: Config, { matches, json }: View): void {
  const own = [...createClient(config).models]
    .filter(([name, { model, provider }]) => matches(name, model, provider))
    .map(([name, { model, provider, contextWindow, ...tuning }]) => {
      const info = getModelInfo(model, provider);
      const window = contextWindow ?? info?.contextWindow;
      return {
        ...info,
        ...tuning,
        id: info?.id ?? model,
        provider: provider ?? info?.provider,
        contextWindow: window,
        aliases: [name],
      };
    });
  const catalog = listModels().filter(({ provider, id, aliases }) => matches(provider, id, ...aliases));
  if (own.length + catalog.length === 0)
    throw new UsageError("No model matches. A local server's are listed by --check.");
  if (json) {
    for (const model of [...own, ...catalog]) printJson(model);
    return;
  }
  const heading = ["MODEL", "PROVIDER", "WINDOW", "$ IN", "$ OUT", "ALSO CALLED"];
  print(formatTable([heading, ...[...own, ...catalog].map(rowOf)]).join("\n"));
  print("\nPrices are US dollars for a million tokens. Any other id that a provider offers works too.");
}

function rowOf({ id = "", provider = "?", contextWindow, aliases = [], ...prices }: Partial<ModelInfo>): string[] {
  const price = (usd: number | undefined): string => (usd === undefined ? "?" : usd.toFixed(2)).padStart(6);
  const window = contextWindow === undefined ? "?" : `${Math.round(contextWindow / 1000)}k`;
  const cells = [window.padStart(6), price(prices.inputCostPerMillion), price(prices.outputCostPerMillion)];
  return [harmlessLine(id), harmlessLine(provider), ...cells, harmlessLine(aliases.join(", "))];
}

async function ask(config: Config, { matches, json, listAll }: View): Promise<void> {
  warnOfWaiting(config);
  const answers = await checkProviders(config);
  if (answers.some(({ problem, isConfigured }) => problem && isConfigured)) process.exitCode = ExitStatus.failed;
  for (const { provider, models = [], problem, isConfigured } of answers) {
    const shown = models.filter((id) => matches(provider, id));
    if (json) printJson({ provider, ok: problem === undefined, problem, models: shown });
    else if (problem) print(`${provider}: ${isConfigured ? `failed. ${problem}` : "not running"}`);
    else {
      const isListed = listAll || shown.length <= MOST_LISTED || knownProviders[provider]?.local;
      const count = `${models.length} model${models.length === 1 ? "" : "s"}`;
      print(`${provider}: ok, ${count}${isListed ? "" : ` (to list them: attractor models --check ${provider})`}`);
      if (isListed) for (const id of shown) print(`  ${harmlessLine(id)}`);
    }
  }
}
