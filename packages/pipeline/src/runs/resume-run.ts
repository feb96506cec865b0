import { openingEvent, resultOf } from "../record/events.js";
import { findResumable } from "../record/find-run.js";
import { historyOf } from "../record/history.js";
import { prepareRun } from "../record/prepare-run.js";
import { isFinal } from "../record/records.js";
import { mergeSettings } from "../record/settings.js";
import { claimRun, claimWorkspace } from "../workspace/claims.js";
import type { Run } from "./open-run.js";
import { openRun } from "./open-run.js";
import type { ResumeOptions } from "./options.js";
import { preflight } from "./preflight.js";
import type { Analysis } from "./run-scope.js";

export function resumeLocalRun(
  analysis: Analysis,
  reference: string,
  options: ResumeOptions & Required<Pick<ResumeOptions, "store">>,
): Promise<Run> {
  return openRun(analysis, options, async (host, hold) => {
    const { store } = host;
    const journal = findResumable(store, reference);
    hold(claimRun(store, journal.id));

    const { started, settings: kept, end } = historyOf(journal.read());
    const prepared = prepareRun(started.source, kept, host);
    if (end && isFinal(end.status)) {
      return {
        ...prepared,
        journal,
        settings: kept,
        announce(run) {
          run.emit(openingEvent("run_resumed", run.ledger.history));
          return resultOf(run.id, run.ledger.history, end);
        },
      };
    }
    const request = { source: started.source, pipeline: prepared.pipeline, answers: options.answers };
    const settings = await preflight(host, { ...request, settings: mergeSettings(kept, options) });
    if (!settings.simulate) hold(claimWorkspace(store, settings.cwd, journal.id));
    return {
      ...prepared,
      journal,
      settings,
      announce(run) {
        run.ledger.append({ type: "run_resumed", settings, owner: host.owner }, { sync: true });
        return undefined;
      },
    };
  });
}
