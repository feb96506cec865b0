import type { RunScope } from "../runs/run-scope.js";
import type { ActiveStage } from "../stages/active-stage.js";
import { commitAll } from "./worktree.js";

const NEVER_EDITS = new Set(["start", "conditional"]);

/** In a worktree, commits what each stage changed. Branches that share the workspace take turns. */
export function stageCommitter({
  id,
  settings,
  services,
}: RunScope): (stage: ActiveStage, status: string) => Promise<string | undefined> {
  const { worktree } = settings;
  let turn: Promise<unknown> = Promise.resolve();
  return ({ node, workspace, visit, attempt }, status) => {
    if (!worktree || workspace !== settings.cwd || NEVER_EDITS.has(node.type)) return Promise.resolve(undefined);
    const body = `Visit ${visit}, attempt ${attempt} of run ${id}.`;
    const commit = turn.then(() => commitAll(services.git, worktree, `${node.id}: ${status}`, body));
    turn = Promise.allSettled([commit]);
    return commit;
  };
}
