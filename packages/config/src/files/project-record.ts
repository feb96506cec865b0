import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "@attractor/agent/internal";
import * as z from "zod";
import { SettingsError } from "../sections/setting.js";
import type { Places } from "./places.js";
import { readText } from "./read-text.js";

const recordSchema = z.object({
  trusted: z.boolean().default(false),
  /** A digest of each variable of the project's `.env` that takes trust, as it was when the trust was given. */
  variables: z.array(z.string()).default([]),
  allow: z.array(z.string()).default([]),
});

/** What the user has decided about a project. It is kept with the user's settings, where no repository can bring it. */
export type ProjectRecord = z.output<typeof recordSchema>;

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

export function recordFile({ user, project }: Places): string {
  const name = basename(project)
    .replace(/[^\w-]/g, "")
    .slice(0, 40);
  return join(user, "projects", `${name}-${digestOf(project)}.json`);
}

export function readRecord(places: Places): ProjectRecord {
  const file = recordFile(places);
  const text = readText(file) ?? "{}";
  try {
    return recordSchema.parse(JSON.parse(text));
  } catch (cause) {
    throw new SettingsError(`${file} is damaged. Delete it, and trust the folder again if you had.`, { cause });
  }
}

export function updateRecord(places: Places, change: (record: ProjectRecord) => Partial<ProjectRecord>): void {
  const file = recordFile(places);
  const record = readRecord(places);
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const text = JSON.stringify({ folder: places.project, ...record, ...change(record) }, null, 2);
    writeFileSync(draft, `${text}\n`, { mode: 0o600 });
    renameSync(draft, file);
  } catch (cause) {
    throw new SettingsError(`Cannot write ${file}: ${messageOf(cause)}`, { cause });
  }
}
