import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { parseSource } from "./dot/parse-source.js";
import { referencesOf } from "./graph/file-references.js";
import type { PipelineSource } from "./graph/pipeline.js";
import { readPipeline } from "./graph/read-pipeline.js";
import { decodeText, EncodingError, normalizeText } from "./text/decode-text.js";
import { LIMITS } from "./text/limits.js";

/** A pipeline's file could not be read. */
export class UnreadablePipelineError extends Error {
  override readonly name = "UnreadablePipelineError";

  constructor(
    readonly path: string,
    /** Why, as a clause: "there is no such file". */
    readonly reason: string,
    options?: ErrorOptions,
  ) {
    super(`Cannot read ${path}: ${reason}.`, options);
  }
}

const REASONS = new Map([
  ["ENOENT", "there is no such file"],
  ["ENOTDIR", "there is no such file"],
  ["EISDIR", "it is a folder"],
  ["EACCES", "permission is denied"],
]);

/** Says why the file at a path may not be read, as a clause, if it may not. */
type Refusal = (path: string) => string | undefined;

/** The pipelines that are being read, outermost first, and how many have been read in all. */
interface Lineage {
  readonly ancestors: readonly string[];
  readonly total: { children: number };
  readonly refuse?: Refusal;
}

/**
 * Reads a pipeline with its `@file`s and child pipelines, which are found relative to it. One of those
 * for which `refuse` gives a reason is left unread.
 */
export async function readPipelineSource(path: string, { refuse }: { refuse?: Refusal } = {}): Promise<PipelineSource> {
  const text = await readText(path);
  return withReferences(path, text, dirname(path), { ancestors: [], total: { children: 0 }, refuse });
}

/**
 * A source for DOT text. `@file`s and child pipelines are found relative to `baseDirectory`, by default ".". One for
 * which `refuse` gives a reason is left unread.
 */
export function sourceFromText(
  text: string,
  {
    baseDirectory = ".",
    path = "<pipeline>",
    refuse,
  }: { baseDirectory?: string; path?: string; refuse?: Refusal } = {},
): Promise<PipelineSource> {
  return withReferences(path, normalizeText(text), baseDirectory, { ancestors: [], total: { children: 0 }, refuse });
}

async function withReferences(path: string, text: string, folder: string, lineage: Lineage): Promise<PipelineSource> {
  const parsed = parseSource({ path, text });
  if (!parsed.ok) return { path, text, files: {}, children: {} };
  const unreadable = new Map<string, string>();

  async function readEach<T>(names: Set<string>, read: (file: string) => Promise<T>): Promise<Record<string, T>> {
    const found = new Map<string, T>();
    for (const name of names) {
      const file = locate(name, folder);
      try {
        const refusal = lineage.refuse?.(file);
        if (refusal !== undefined) throw new UnreadablePipelineError(file, refusal);
        // A pipe or a device might never end.
        if (!(await stat(file)).isFile()) throw new UnreadablePipelineError(file, "it is not a file");
        found.set(name, await read(file));
      } catch (error) {
        unreadable.set(name, reasonFor(error));
      }
    }
    return Object.fromEntries(found);
  }

  const references = referencesOf(parsed.graph);
  const files = await readEach(references.files, readText);
  const children = await readEach(references.children, (file) => readChild(file, lineage));
  return { path, text, files, children, ...(unreadable.size > 0 && { unreadable: Object.fromEntries(unreadable) }) };
}

/** A path may have been typed on Windows, or for a shell. */
function locate(name: string, folder: string): string {
  const path = name.replaceAll("\\", "/");
  if (path.startsWith("~/")) return join(homedir(), path.slice(2));
  return isAbsolute(path) ? path : join(folder, path);
}

async function readChild(path: string, lineage: Lineage): Promise<PipelineSource> {
  const { ancestors, total } = lineage;
  const identity = await realpath(path);
  if (ancestors.includes(identity)) throw new UnreadablePipelineError(path, "it would run itself without end");
  if (ancestors.length === LIMITS.nesting) {
    throw new UnreadablePipelineError(path, `child pipelines may be nested only ${LIMITS.nesting} levels deep`);
  }
  if (++total.children > LIMITS.childPipelines) {
    throw new UnreadablePipelineError(path, `a pipeline may have only ${LIMITS.childPipelines} child pipelines in all`);
  }
  return withReferences(path, await readText(path), dirname(path), { ...lineage, ancestors: [...ancestors, identity] });
}

export async function readText(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(path, { end: LIMITS.fileBytes })) chunks.push(chunk);
    const bytes = Buffer.concat(chunks);
    if (bytes.length <= LIMITS.fileBytes) return decodeText(bytes);
  } catch (cause) {
    throw new UnreadablePipelineError(path, reasonFor(cause), { cause });
  }
  throw new UnreadablePipelineError(path, "it is larger than the limit of 10 MB");
}

function reasonFor(error: unknown): string {
  if (error instanceof UnreadablePipelineError) return error.reason;
  if (error instanceof EncodingError) return error.message;
  if (error instanceof Error && "code" in error) return REASONS.get(String(error.code)) ?? error.message;
  throw error;
}

/** The files that a pipeline runs as children, each with the folder that it works in, relative to the workspace. */
export function childPipelinesOf(source: PipelineSource): { readonly file: string; readonly folder: string }[] {
  const parsed = parseSource(source);
  if (!parsed.ok) return [];
  const children = [...readPipeline(parsed.graph, {}).pipeline.nodes.values()].flatMap(({ manager }) =>
    manager.childFile === undefined ? [] : { file: manager.childFile, folder: manager.childWorkdir ?? "." },
  );
  return [...new Map(children.map((child) => [JSON.stringify(child), child])).values()];
}
