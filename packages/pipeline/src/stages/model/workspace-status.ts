import { rmSync } from "node:fs";
import { join } from "node:path";
import type { SessionHooks } from "@attractor/agent";
import type { Outcome } from "../../engine/outcome.js";
import { stampOf } from "../../workspace/stat-at.js";
import type { StageContext } from "../context/stage-context.js";
import { readStatusFile } from "./status-report.js";

/** For each `status.json` that a prompt asks for, something that changes whenever the file is written. */
export type Stamps = Readonly<Record<string, string>>;

const NAME = /\bstatus\.json\b/i;
/** Other runners keep theirs in a folder such as `.ai`. One anywhere else is more likely the project's own data. */
const IN_HIDDEN_FOLDER = /(?<![\w./-])\.\w[\w./-]*\/status\.json\b/g;
const TAKEN = "workspace status";

export function statusStamps(stage: StageContext): Stamps {
  if (!NAME.test(stage.node.prompt)) return {};
  const nested = stage.expand(stage.node.prompt).match(IN_HIDDEN_FOLDER) ?? [];
  const paths = ["status.json", ...nested.filter((path) => !path.includes(".."))];
  return Object.fromEntries(paths.map((path) => [path, stampOf(join(stage.workspace, path))]));
}

/** Reads the file as soon as the call that wrote it returns, before a stage in another branch can write over it. */
export function statusHooks(stage: StageContext): Required<Pick<SessionHooks, "beforeToolCall" | "afterToolCall">> {
  const before = new Map<string, Stamps>();
  return {
    beforeToolCall({ id }) {
      before.set(id, statusStamps(stage));
      return undefined;
    },
    async afterToolCall({ id, arguments: args }) {
      const stamps = before.get(id) ?? {};
      before.delete(id);
      const isWritten = Object.entries(stamps).some(([name, stamp]) => stampOf(join(stage.workspace, name)) !== stamp);
      if (isWritten && (stage.isAlone || NAME.test(JSON.stringify(args))))
        await stage.changes.record(async () => takeFresh(stage, stamps));
    },
  };
}

/** The outcome in a `status.json` that this attempt wrote in the workspace. A stale one is never read. */
export function workspaceStatus(stage: StageContext, atStart: Stamps): Outcome | undefined {
  const unseenWriter = stage.isAlone || !stage.agentFor("worker").capabilities.asksFirst;
  return (unseenWriter ? takeFresh(stage, atStart) : undefined) ?? stage.recall<Outcome>(TAKEN);
}

export function forgetWorkspaceStatus(stage: StageContext): void {
  stage.note(TAKEN, undefined);
}

function takeFresh(stage: StageContext, stamps: Stamps): Outcome | undefined {
  for (const [name, stamp] of Object.entries(stamps)) {
    const path = join(stage.workspace, name);
    const outcome = stampOf(path) === stamp ? undefined : readStatusFile(stage, path);
    if (!outcome) continue;
    stage.note(TAKEN, outcome);
    // Each branch's copy would hold its own, and they would conflict at the join.
    if (stage.order.isolation.length > 0) rmSync(path, { force: true });
    return outcome;
  }
  return undefined;
}
