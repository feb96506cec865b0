import { dirname, join, relative } from "node:path";
import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { messageOf } from "../environment/system-error.js";

export const MAX_INSTRUCTION_BYTES = 32 * 1024;

interface InstructionSearch {
  readonly environment: ExecutionEnvironment;
  /** The project's root comes first. */
  readonly folders: readonly string[];
  readonly names: readonly string[];
  readonly maxBytes: number;
  warn(message: string): void;
}

/** AGENTS.md and its kin, each under a heading, the deepest last. Empty if there are none. */
export async function readProjectInstructions(search: InstructionSearch): Promise<string> {
  const { folders, names, maxBytes, warn } = search;
  const root = folders[0] ?? ".";
  const paths = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const files = await Promise.all(paths.map(async (path) => ({ path, text: await readInstructions(path, search) })));
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const distinct = files.filter(({ text }, index) => text && files.findIndex((file) => file.text === text) === index);
  const whole = distinct.map(({ path, text }) => `## ${relative(root, path)}\n${text}`).join("\n\n");
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  const size = `${Math.round(maxBytes / 1024)}KB`;
  warn(`Only the first ${size} of ${distinct.map(({ path }) => path).join(", ")} are sent to the model.`);
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(maxBytes));
  return `${whole.slice(0, read)}\n[Project instructions truncated at ${size}]`;
}

async function readInstructions(path: string, { environment, warn }: InstructionSearch): Promise<string> {
  try {
    if ((await environment.fileInfo(path))?.kind !== "file") return "";
    // A cloned repository could otherwise link to a key file, and have it sent with the first request.
    const target = await environment.realPath(path);
    if (/(\.(md|mdc|markdown|txt)|rules)$/i.test(target)) {
      return (await environment.readFile(path)).replace(/\r\n?/g, "\n").trim();
    }
    warn(`${path} was left out: it links to ${target}, which is not a Markdown or text file.`);
  } catch (error) {
    warn(`${path} was left out: ${messageOf(error)}`);
  }
  return "";
}

/** Where the working directory stands in its project. */
interface ProjectFolders {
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
