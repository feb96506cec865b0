import { existsSync } from "node:fs";
import { describeSettings, describeWaiting, settingsUnder } from "@attractor/config";
import type { ModelFlags } from "@attractor/host";
import { settingLines } from "@attractor/tui/listings";
import type { Command } from "commander";
import { cwdFlag, jsonFlag } from "../flags/common.js";
import { addModelFlags } from "../flags/run-flags.js";
import { readSettings } from "../settings/read-settings.js";
import { print, printError, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command
    .argument("[key]", "only this setting or table, such as limits or log.level")
    .addOption(cwdFlag())
    .addOption(jsonFlag("value"));
  addModelFlags(command.optionsGroup("To see what a flag would change:")).optionsGroup("Options:").action(show);
}

function show(key: string | undefined, flags: ModelFlags & { cwd?: string; json?: boolean }): void {
  const config = readSettings({ workspace: flags.cwd, flags });
  const holding = settingsUnder(key, describeSettings(config));
  const waiting = settingsUnder(key, describeWaiting(config));
  if (flags.json) {
    for (const setting of [...holding, ...waiting.map((each) => ({ ...each, waiting: true }))]) printJson(setting);
    return;
  }
  if (key === undefined) {
    const file = (path: string): string => `${path}${existsSync(path) ? "" : " (not there)"}`;
    print(`# Yours:         ${file(config.locations.userFile)}`);
    print(`# The project's: ${file(config.locations.projectFile)}${config.trusted ? ", trusted" : ""}\n`);
  }
  if (holding.length === 0) printError(`${key} is not set.`);
  for (const line of settingLines(holding, config.locations)) print(line);
  if (waiting.length > 0) print("\n# Left out until you run `attractor trust`:");
  for (const line of settingLines(waiting, config.locations)) print(`# ${line}`);
}
