import type { Config } from "@attractor/config";
import type { TemporalRuns } from "@attractor/temporal";
import type { Command } from "commander";
import { parseText } from "../flags/values.js";
import { readSettings, warn } from "../settings/read-settings.js";
import { loadTemporal } from "./load-temporal.js";

export interface TemporalFlag {
  readonly temporal?: string;
}

export function addTemporalFlag(command: Command): Command {
  return command.option("--temporal <address>", "the run is on the workers of this Temporal server", parseText);
}

/** Connects to Temporal for as long as a command needs it. */
export async function withTemporal<T>(
  address: string,
  use: (runs: TemporalRuns) => Promise<T>,
  config: Config = readSettings(),
): Promise<T> {
  const runs = await (await loadTemporal()).connect(config, address, warn);
  try {
    return await use(runs);
  } finally {
    await runs.close();
  }
}
