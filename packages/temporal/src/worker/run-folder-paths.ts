// A worker's run folder lasts for one stage. The journal names the one that the run's starter fetches instead.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { RESULTS_FILE_KEY, type RunRecord } from "@attractor/pipeline/internal/driver";
import type { EngineEvent } from "@attractor/pipeline/internal/engine";
import { FILES_FOLDER } from "../git/journal-pages.js";
import type { Heads } from "../git/remote.js";
import type { Repository } from "../git/repository.js";
import type { Entry } from "../protocol.js";

/** Moves the paths in a run's records between the starter's run folder and an attempt's own. */
export class RunFolderPaths {
  readonly #here: string;
  readonly #there: string;
  /** The cursor that wrote each file of a `for_each`'s results, by its path here. */
  readonly #writers = new Map<string, string>();

  constructor(runDir: string, journal: readonly Entry[]) {
    const started = journal[0]?.record;
    this.#here = runDir;
    this.#there = started?.type === "run_started" ? started.settings.runDir : runDir;
  }

  /** The journal as this attempt is to see it. */
  localize(journal: readonly Entry[]): Entry[] {
    return journal.map((entry) => {
      const { record } = entry;
      const path = record.type === "step" ? moved(resultsFileOf(record.event), this.#there, this.#here) : undefined;
      if (record.type !== "step" || path === undefined) return entry;
      this.#writers.set(path, record.notices[0]?.cursor ?? "");
      return { ...entry, record: { ...record, event: withResultsFile(record.event, path) } };
    });
  }

  /** Writes out one of the files of results that `localize` has met. */
  async restore(repository: Repository, { checkpoints }: Heads, path: unknown): Promise<void> {
    const checkpoint = typeof path === "string" && checkpoints.get(this.#writers.get(path) ?? "");
    if (!checkpoint) return;
    const [file] = await repository.read([`${checkpoint.commit}:${join(FILES_FOLDER, relative(this.#here, path))}`]);
    if (!file) return;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, file.content);
  }

  eventForJournal(event: EngineEvent): EngineEvent {
    const path = moved(resultsFileOf(event), this.#here, this.#there);
    return path === undefined ? event : withResultsFile(event, path);
  }

  recordForJournal(record: RunRecord): RunRecord {
    if (record.type !== "remark" || record.remark.type !== "warning") return record;
    const message = record.remark.message.replaceAll(this.#here, () => this.#there);
    return { ...record, remark: { ...record.remark, message } };
  }
}

function resultsFileOf(event: EngineEvent): unknown {
  return event.type === "stage_finished" ? event.outcome.contextUpdates?.[RESULTS_FILE_KEY] : undefined;
}

function withResultsFile(event: EngineEvent, path: string): EngineEvent {
  if (event.type !== "stage_finished") return event;
  const contextUpdates = { ...event.outcome.contextUpdates, [RESULTS_FILE_KEY]: path };
  return { ...event, outcome: { ...event.outcome, contextUpdates } };
}

/** Any stage may set the key, so a path that leads out of the folder is none of ours. */
function moved(path: unknown, from: string, to: string): string | undefined {
  const inside = typeof path === "string" && path.startsWith(`${from}/`) ? relative(from, path) : "..";
  return inside === "" || inside.split("/").includes("..") ? undefined : join(to, inside);
}
