import type { Config } from "@attractor/config";
import { givenOptions } from "@attractor/host";
import type { RemoteResumeOptions, RemoteRun, TemporalRuns } from "@attractor/temporal";
import { shellWord } from "@attractor/tui/text";
import type { RunFlags } from "../flags/run-flags.js";
import { showRun } from "../run/attend-run.js";
import { warnOfWaiting } from "../settings/read-settings.js";
import { print, printError, printJson } from "../terminal/print.js";
import { withTemporal } from "./with-temporal.js";

type Begin = (runs: TemporalRuns, options: RemoteResumeOptions) => Promise<RemoteRun>;

/** Starts or resumes a run on Temporal, and shows it as a local one is shown. Detached, it needs no process here. */
export function attendRemoteRun(address: string, config: Config, flags: RunFlags, begin: Begin): Promise<void> {
  async function attend(runs: TemporalRuns): Promise<void> {
    if (!flags.detach) {
      return showRun(config, flags, async (options) => {
        const { diagnostics, follow } = await begin(runs, options);
        return { diagnostics, result: follow(options) };
      });
    }
    warnOfWaiting(config);
    const { id, opening } = await begin(runs, { ...givenOptions(config, flags), waitForWorker: false });
    if (flags.json) printJson(opening);
    else print(id);
    printError(`It goes on at the workers. Follow it with: attractor logs -f ${id} --temporal ${shellWord(address)}`);
  }
  return withTemporal(address, attend, config);
}
