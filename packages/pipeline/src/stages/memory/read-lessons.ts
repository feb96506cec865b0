import * as z from "zod";
import { jsonInReply } from "../text/json-in-reply.js";

const MOST_LESSONS = 5;
const LONGEST_LESSON = 500;

const lessonSchema = z.object({
  kind: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["decision", "discovery", "fix"])),
  // One line, so that an entry cannot pass for a section of a later prompt.
  text: z
    .string()
    .transform((text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim())
    .pipe(z.string().min(1).max(LONGEST_LESSON)),
  replaces: z.int().optional().catch(undefined),
});
const replySchema = z.object({ entries: z.array(z.unknown()) });

export type Lesson = z.output<typeof lessonSchema>;

/** The well-formed entries of an extractor's reply, or nothing if it cannot be read. */
export function readLessons(reply: string): Lesson[] | undefined {
  const entries = replySchema.safeParse(JSON.parse(jsonInReply(reply) ?? "null")).data?.entries;
  if (!entries) return undefined;
  const lessons = entries.flatMap((entry) => lessonSchema.safeParse(entry).data ?? []);
  return lessons.length === 0 && entries.length > 0 ? undefined : lessons.slice(0, MOST_LESSONS);
}
