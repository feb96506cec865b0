import { permissionModes, sandboxKinds } from "@attractor/agent/internal";
import { type Command, Option } from "commander";
import { collect, parseCount, parseDollars, parseText } from "./flag-values.js";

export function addModelFlags(command: Command): Command {
  return command
    .option("--model <id>", "the model, by id or alias", parseText)
    .option("--provider <name>", "who serves the model, if its id does not say", parseText)
    .addOption(new Option("--permissions <mode>", "what a model may do without asking").choices(permissionModes))
    .option("--allow <rule>", "let calls such as 'shell(npm test)' run without asking (repeatable)", collect)
    .option("--deny <rule>", "never run calls such as 'read(.env)' (repeatable)", collect)
    .addOption(new Option("--sandbox <kind>", "where a model's commands run").choices(sandboxKinds))
    .option("--allow-network", "let sandboxed commands reach the network")
    .option("--max-cost <usd>", "pause when this much is spent (default: 25)", parseDollars)
    .option("--max-tokens-total <count>", "pause when this many tokens are used", parseCount);
}
