import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { messageOf } from "../environment/system-error.js";

const MAX_ATTACHED_BYTES = 100_000;
const MAX_MENTIONS = 20;
const MENTION = /(?<=^|\s)@(?:"([^"\n]{1,500})"|(\S{1,500}))/g;
const OPENING = "\n\n<attached-file ";

/** A message with files' text behind it, and a word on each for the user. */
interface Attached {
  readonly message: string;
  readonly notes: string[];
}

/** Attaches each file that a message names as `@path`. */
export function attachMentions(text: string, environment: ExecutionEnvironment): Promise<Attached> {
  const paths = Array.from(
    text.matchAll(MENTION),
    ([, quoted, bare = ""]) => quoted ?? bare.replace(/[.,;:!?)]+$/, ""),
  );
  return attachFiles(text, paths, environment);
}

/** Attaches those of the paths that are small text files. */
export async function attachFiles(
  text: string,
  paths: readonly string[],
  environment: ExecutionEnvironment,
): Promise<Attached> {
  const notes: string[] = [];
  let message = text;
  for (const path of [...new Set(paths)].slice(0, MAX_MENTIONS)) {
    // Most things that follow an @ are not paths.
    const info = await environment.fileInfo(path).catch(() => undefined);
    if (info?.kind !== "file") continue;
    try {
      if (info.size > MAX_ATTACHED_BYTES) throw new Error("It is over 100 kB.");
      const content = await environment.readFile(path);
      if (content.includes("\0")) throw new Error("It is not text.");
      message += attachment(path, content);
      notes.push(`Attached ${path}.`);
    } catch (error) {
      notes.push(`${path} is named, but not attached. ${messageOf(error)}`);
    }
  }
  return { message, notes };
}

/** A file's text, as it stands behind a message. */
export function attachment(path: string, content: string): string {
  return `${OPENING}path=${JSON.stringify(path)}>\n${content}\n</attached-file>`;
}

/** What the user wrote of a message. */
export function withoutAttachments(message: string): string {
  return message.split(OPENING, 1)[0] ?? "";
}
