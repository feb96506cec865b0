import { spawn } from "node:child_process";
import { Socket } from "node:net";
import type { Writable } from "node:stream";

/** The variable by which the descendants of a program are known, whatever group they have moved to. */
export const MARK_VARIABLE = "ATTRACTOR_PROGRAM";

/** Defines a shell function that kills the processes which have one value of that variable. */
export const KILL_MARKED = `
kill_marked() {
  if [ -e /proc/self/environ ]; then
    kill -KILL $(grep -lsF "${MARK_VARIABLE}=$1" /proc/[0-9]*/environ | cut -d/ -f3)
  else
    kill -KILL $(ps -axEww -o pid= -o command= | grep "${MARK_VARIABLE}[=]$1" | awk '{ print $1 }')
  fi
}`;

/**
 * Keeps a list from the lines on its input. The kernel closes that input however we die, even by SIGKILL, and the
 * script then ends the processes, restores the guarded paths and removes the folders that are still on the list.
 */
const SCRIPT = `${KILL_MARKED}
trap '' HUP INT TERM
groups=' '
others=()
while IFS= read -r line; do
  item=\${line#* }
  case $line in
    +group*) groups="$groups$item " ;;
    -group*) groups=\${groups/ $item / } ;;
    +*) others+=("\${line#+}") ;;
    -*) for i in "\${!others[@]}"; do [ "\${others[i]}" = "\${line#-}" ] && unset "others[i]" && break; done ;;
  esac
done
if [ "$groups" != ' ' ]; then
  for group in $groups; do kill -TERM -- "-$group"; done
  sleep 0.5
  for group in $groups; do kill -KILL -- "-$group"; done
fi
for entry in "\${others[@]}"; do [[ $entry == mark* ]] && kill_marked "\${entry#* }"; done
for entry in "\${others[@]}"; do
  item=\${entry#* }
  case $entry in
    folder*) rm -rf -- "$item" ;;
    guard*)
      path=\${item%\t*} link=\${item##*\t}
      [ -n "$link" ] && [ "$(readlink "$path")" = "$link" ] && continue
      mv -- "$path" "$path.rejected-$(date +%s)"
      [ -n "$link" ] && ln -s -- "$link" "$path" ;;
  esac
done
`;

/** A `guard` is a path that must be absent, or be a link to `link`. What else is there is renamed. */
type Item = { group: number } | { mark: string } | { folder: string } | { guard: string; link?: string };

/** Two owners may guard one path, so each has an entry of its own. */
const watched = new Set<{ line: string }>();
let input: Writable | undefined;

/** Has processes ended, a path restored or a folder removed, once this process is gone. The result calls that off. */
export function cleanUpOnExit(item: Item): () => void {
  const entry = { line: lineOf(item) };
  // A path of several lines would be read as a shorter one.
  if (entry.line.includes("\n")) return () => undefined;
  input ??= startWatchdog();
  watched.add(entry);
  input.write(`+${entry.line}\n`);
  return () => {
    if (watched.delete(entry)) input?.write(`-${entry.line}\n`);
  };
}

function lineOf(item: Item): string {
  if ("group" in item) return `group ${item.group}`;
  if ("mark" in item) return `mark ${item.mark}`;
  return "folder" in item ? `folder ${item.folder}` : `guard ${item.guard}\t${item.link ?? ""}`;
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
  for (const entry of watched) stdin.write(`+${entry.line}\n`);
  return stdin;
}
