import { homedir } from "node:os";
import type { ProjectMemory, Store } from "@attractor/store";
import { mainProjectOf } from "../../workspace/project.js";
import type { Variables } from "../../workspace/workspace.js";

/** The memory that runs in a workspace use. It is the same from any subfolder or git worktree of the project. */
export function projectMemory(
  store: Store,
  workspace: string,
  { env }: { readonly env?: Variables } = {},
): ProjectMemory {
  return store.memory(memoryProject(workspace, env));
}

export function memoryProject(workspace: string, env: Variables | undefined): string {
  return mainProjectOf(workspace, env?.HOME || homedir());
}
