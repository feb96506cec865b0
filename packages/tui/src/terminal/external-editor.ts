import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lets the user change a text in their editor, which is a shell command such as `code --wait`. */
export async function editExternally(editor: string, fileName: string, text: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "attractor-edit-"));
  const file = join(folder, fileName);
  try {
    await writeFile(file, text);
    const [status] = await ignoringCtrlC(() =>
      once(spawn("sh", ["-c", `${editor} "$1"`, "sh", file], { stdio: "inherit" }), "close"),
    );
    if (status === 127) throw new Error(`The editor "${editor}" was not found. Name yours in VISUAL or EDITOR.`);
    if (status !== 0) throw new Error(`The editor "${editor}" failed, so nothing was changed.`);
    return (await readFile(file, "utf8")).replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The terminal signals this process too, but a Ctrl-C is meant for the editor alone. */
async function ignoringCtrlC<T>(work: () => Promise<T>): Promise<T> {
  const listeners = process.listeners("SIGINT");
  const ignore = (): void => undefined;
  process.on("SIGINT", ignore);
  for (const listener of listeners) process.off("SIGINT", listener);
  try {
    return await work();
  } finally {
    for (const listener of listeners) process.on("SIGINT", listener);
    process.off("SIGINT", ignore);
  }
}
