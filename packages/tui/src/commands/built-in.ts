import type { Command, Invocation } from "./command.js";
import { sessionCommands } from "./session-commands.js";
import { settingCommands } from "./setting-commands.js";
import { snippetCommands } from "./snippet-commands.js";
import { workbenchCommands } from "./workbench-commands.js";

const KEYS = [
  ["Enter", "Send; while the agent works, steer it"],
  ["Ctrl-J, \\ Enter", "New line (also Alt-Enter)"],
  ["Up, Down", "Earlier inputs"],
  ["Tab", "Complete a /command or an @path"],
  ["Esc", "Interrupt"],
  ["Shift-Tab", "Next permission mode"],
  ["Ctrl-N", "New session"],
  ["Ctrl-O", "Hide or show diffs and command output"],
  ["Ctrl-G", "Write the message in your editor"],
  ["Ctrl-C twice", "Quit"],
] as const;

function help({ commands, transcript }: Invocation): void {
  for (const title of new Set(commands.map(({ group }) => group))) {
    const members = commands.filter(({ group }) => group === title);
    transcript.list(
      title,
      members.map(({ name, usage = "", summary }) => [`/${name} ${usage}`.trimEnd(), summary]),
    );
  }
  transcript.list("Keys", KEYS);
}

/** Every built-in command, in the order of `/help`. */
export const builtInCommands: readonly Command[] = [
  { name: "help", group: "Session", summary: "List the commands and keys", anytime: true, run: help },
  ...sessionCommands,
  ...settingCommands,
  ...workbenchCommands,
  ...snippetCommands,
];
