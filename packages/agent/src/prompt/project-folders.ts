import { dirname, join } from "node:path";
import type { ExecutionEnvironment } from "../environment/execution-environment.js";

/** Where the working directory stands in its project. */
export interface ProjectFolders {
  readonly inRepository: boolean;
  /** From the repository's root down to the working directory; outside a repository, that directory alone. */
  readonly folders: readonly string[];
}

export async function findProjectFolders(environment: ExecutionEnvironment): Promise<ProjectFolders> {
  const folders: string[] = [];
  for (let folder = environment.workingDirectory; folders[0] !== folder; folder = dirname(folder)) {
    folders.unshift(folder);
    // An environment may refuse to look above its working directory, which is as good as finding nothing there.
    const isRoot = await environment.fileExists(join(folder, ".git")).catch(() => false);
    if (isRoot) return { inRepository: true, folders };
  }
  return { inRepository: false, folders: [environment.workingDirectory] };
}
