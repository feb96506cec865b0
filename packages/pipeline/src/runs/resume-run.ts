import { openingEvent, resultOf } from "../record/events.js";
import { findResumable } from "../record/find-run.js";
import { historyOf } from "../record/history.js";
import { isFinal } from "../record/records.js";
import { mergeSettings } from "../record/settings.js";
import { claimRun, claimWorkspace } from "./claims.js";
import type { ResumeOptions } from "./options.js";
import { preflight } from "./preflight.js";
import { prepareRun } from "./prepare-run.js";
import { openSitting, type Run } from "./sitting.js";

/**
 * Goes on with a run that paused, was cancelled or died, from the last thing that its journal holds. A run that has
 * succeeded or failed only gives its result again. `reference` is an id, the start of one, or `last`.
 */
export function resumeRun(
  reference: string,
  options: ResumeOptions & Required<Pick<ResumeOptions, "store">>,
): Promise<Run> {
  return openSitting(options, async (host, hold) => {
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
    const flight = { source: started.source, pipeline: prepared.pipeline, answers: options.answers };
    const settings = await preflight(host, { ...flight, settings: mergeSettings(kept, options) });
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
