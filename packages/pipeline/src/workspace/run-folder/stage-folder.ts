import { existsSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Outcome } from "../../engine/outcome.js";
import type { StageOrder } from "../../engine/protocol.js";
import { asJson, fileName } from "./files.js";

const LATEST_FILES = ["prompt.md", "response.md", "status.json"] as const;
const MAX_REPORT_BYTES = 32_000_000;

/**
 * One attempt's files, in `<node>/attempt-N/`. That path never changes, so messages can point to it. The latest
 * attempt's prompt, response and status also stand in `<node>/` itself, unless it is an item's. Items are many, so
 * their folders are made only when they are used.
 */
export class StageFolder {
  readonly #path: string;
  readonly #order: StageOrder;
  readonly #mask: (text: string) => string;
  #isMade = false;
  #mustClear = false;

  constructor(runDir: string, order: StageOrder, mask: (text: string) => string) {
    this.#path = attemptFolder(runDir, order);
    this.#order = order;
    this.#mask = mask;
    if (order.item === undefined) this.make();
  }

  /** Where a command or a model may have written its outcome. */
  get reportFiles(): readonly string[] {
    if (!this.#isMade) return [];
    // Branches that pass through one node share its folder, so there a file may be another attempt's.
    const folders = this.#order.joins.length === 0 ? [this.#path, dirname(this.#path)] : [this.#path];
    return [statusFileIn(this.#path), ...folders.map((folder) => join(folder, "status.json"))];
  }

  /** Gives the folder's path, once it is there. */
  make(): string {
    if (this.#isMade) return this.#path;
    const created = mkdirSync(this.#path, { recursive: true, mode: 0o700 });
    this.#isMade = true;
    if (this.#order.item !== undefined) {
      if (created === undefined && this.#mustClear) this.clearReports();
    } else if (created === this.#path) {
      for (const name of LATEST_FILES) rmSync(join(dirname(this.#path), name), { force: true });
    }
    return this.#path;
  }

  /** A report that was written before the work began again must not speak for it. */
  clearReports(): void {
    this.#mustClear = !this.#isMade;
    for (const path of this.reportFiles) if (existsSync(path)) rmSync(path, { recursive: true });
  }

  /** Takes the secrets out of the report that a command wrote, once it has been read. */
  maskReport(): void {
    if (!this.#isMade) return;
    const path = statusFileIn(this.#path);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_REPORT_BYTES) return;
    const text = readFileSync(path, "utf8");
    const masked = this.#mask(text);
    if (masked !== text) createAnew(path, masked);
  }

  write(name: (typeof LATEST_FILES)[number] | "plan.dot", content: string): void {
    const text = this.#mask(content);
    const own = join(this.make(), name);
    createAnew(own, text);
    if (this.#order.item !== undefined) return;
    const latest = join(dirname(this.#path), name);
    try {
      linkSync(own, latest);
    } catch {
      // It is there already, or this file system has no hard links.
      createAnew(latest, text);
    }
  }

  /** Writes a file of this attempt alone, and gives its path. */
  keep(name: string, text: string): string {
    const path = join(this.make(), name);
    createAnew(path, this.#mask(text));
    return path;
  }

  /** A success that used no file gets no folder for its status alone. */
  finish(outcome: Outcome): void {
    if (this.#isMade || outcome.status !== "success") this.writeStatus(outcome);
  }

  writeStatus(outcome: Outcome): void {
    this.write(
      "status.json",
      asJson({
        outcome: outcome.status,
        item: this.#order.item,
        preferred_label: outcome.preferredLabel ?? "",
        suggested_next_ids: outcome.suggestedNextIds ?? [],
        context_updates: outcome.contextUpdates ?? {},
        notes: outcome.notes ?? "",
        failure_reason: outcome.failureReason,
      }),
    );
  }
}

/** A model's commands may write in its stage's folder, and we must not write through a link that one of them left. */
function createAnew(path: string, text: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) rmSync(path, { recursive: true });
  writeFileSync(path, text, { mode: 0o600, flag: "wx" });
}

export function attemptFolder(
  runDir: string,
  { node, execution, restarts }: Pick<StageOrder, "node" | "execution" | "restarts">,
): string {
  return join(runDir, restarts > 0 ? `restart-${restarts}` : "", fileName(node), `attempt-${execution}`);
}

export function statusFileIn(folder: string): string {
  return join(folder, "reported-status.json");
}
