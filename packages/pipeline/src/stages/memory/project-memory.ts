import { homedir } from "node:os";
import type { ProjectMemory, Store } from "@attractor/store";
import { usesMemory } from "../../record/settings.js";
import type { RunServices } from "../../runs/options.js";
import type { RunScope } from "../../runs/run-scope.js";
import { mainProjectOf } from "../../workspace/project.js";

/** The memory that runs in a workspace use. It is the same from any subfolder or git worktree of the project. */
export function projectMemory(store: Store, workspace: string, { env }: Pick<RunServices, "env"> = {}): ProjectMemory {
  return store.memory(memoryProject(workspace, env));
}

export function memoryProject(workspace: string, env: RunServices["env"]): string {
  return mainProjectOf(workspace, env?.HOME || homedir());
}

/** A run's memory, if it has memory on. */
export function memoryOf({ settings, pipeline, store }: RunScope): ProjectMemory | undefined {
  return usesMemory(pipeline, settings) ? store.memory(settings.project ?? settings.cwd) : undefined;
}
