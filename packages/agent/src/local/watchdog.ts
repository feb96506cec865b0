import { spawn } from "node:child_process";
import { Socket } from "node:net";
import type { Writable } from "node:stream";

/**
 * Keeps a list from the lines on its input. The kernel closes that input however we die, even by SIGKILL, and the
 * script then ends the groups and removes the folders that are still on the list.
 */
const SCRIPT = `
trap '' HUP INT TERM
groups=' '
folders=()
while IFS= read -r line; do
  item=\${line#* }
  case $line in
    +group*) groups="$groups$item " ;;
    -group*) groups=\${groups/ $item / } ;;
    +folder*) folders+=("$item") ;;
    -folder*) for i in "\${!folders[@]}"; do [ "\${folders[i]}" = "$item" ] && unset "folders[i]"; done ;;
  esac
done
if [ "$groups" != ' ' ]; then
  for group in $groups; do kill -TERM -- "-$group"; done
  sleep 0.5
  for group in $groups; do kill -KILL -- "-$group"; done
fi
for folder in "\${folders[@]}"; do rm -rf -- "$folder"; done
`;

const watched = new Set<string>();
let input: Writable | undefined;

/** Has a process group ended, or a folder removed, once this process is gone. The result calls that off. */
export function cleanUpOnExit(item: { group: number } | { folder: string }): () => void {
  const entry = "group" in item ? `group ${item.group}` : `folder ${item.folder}`;
  // A path of several lines would be read as a shorter one.
  if (entry.includes("\n")) return () => undefined;
  input ??= startWatchdog();
  watched.add(entry);
  input.write(`+${entry}\n`);
  return () => {
    if (watched.delete(entry)) input?.write(`-${entry}\n`);
  };
}

function startWatchdog(): Writable {
  const watchdog = spawn("bash", ["--norc", "-c", SCRIPT, "attractor-watcher"], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const { stdin } = watchdog;
  // If somebody kills the watchdog, the next item starts another, which is given the whole list.
  const forget = (): void => {
    if (input === stdin) input = undefined;
  };
  watchdog.on("error", forget).on("exit", forget).unref();
  stdin.on("error", forget);
  if (stdin instanceof Socket) stdin.unref();
  for (const entry of watched) stdin.write(`+${entry}\n`);
  return stdin;
}
