import { dirname } from "node:path";
import { type AgentTool, defineTool } from "@attractor/agent";
import * as z from "zod";
import type { SessionHost } from "../chat/session-host.js";
import { shorten } from "../text/format.js";
import { type PromptFile, readPromptFiles } from "./prompt-files.js";

const MAX_DESCRIPTION_LENGTH = 500;

/** A command that stands for a prompt. */
interface UserCommand {
  readonly name: string;
  readonly usage: string | undefined;
  readonly summary: string;
  prompt(argument: string): string;
}

/** The user's own commands, each skill as one more, and the tool with which the model takes up a skill by itself. */
export async function loadUserCommands(
  folders: SessionHost["folders"],
  builtIn: readonly { readonly name: string }[],
): Promise<{ commands: UserCommand[]; tools: AgentTool[]; warnings: string[] }> {
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const templates = await readPromptFiles(folders.commands, "commands", warn);
  const skills = await readPromptFiles(folders.skills, "skills", warn);

  const commands: UserCommand[] = [];
  function add({ name, path, usage, description }: PromptFile, prompt: (argument: string) => string): void {
    if ([...builtIn, ...commands].some((command) => command.name === name)) {
      warn(`${path} is not a command, because /${name} exists already.`);
      return;
    }
    commands.push({ name, usage, summary: shorten(description, 100), prompt });
  }
  for (const template of templates) add(template, (argument) => fillIn(template.body, argument));
  for (const skill of skills) add(skill, (argument) => `${argument || "Use this skill."}\n\n${instructionsOf(skill)}`);
  return { commands, warnings, tools: skills.length > 0 ? [skillTool(skills)] : [] };
}

/** Puts in `$ARGUMENTS`, and `$1` to `$9`. A template that has none of them gets the argument at its end. */
function fillIn(template: string, argument: string): string {
  const words = Array.from(
    argument.matchAll(/"([^"]*)"|'([^']*)'(?!\S)|\S+/g),
    ([word, double, single]) => double ?? single ?? word,
  );
  const placeholder = /\$(?:ARGUMENTS\b|([1-9])(?![\d.,]?\d))/g;
  if (template.search(placeholder) < 0) return `${template}\n\n${argument}`.trimEnd();
  return template.replace(placeholder, (_, position?: string) =>
    position ? (words[Number(position) - 1] ?? "") : argument,
  );
}

function instructionsOf({ name, path, body }: PromptFile): string {
  return `# Skill: ${name}\nFiles that it names are in ${dirname(path)}.\n\n${body}`;
}

/** Only descriptions are in the prompt. A skill's text costs tokens once it is needed. */
function skillTool(skills: readonly PromptFile[]): AgentTool {
  const list = skills.map(({ name, description }) => `- ${name}: ${shorten(description, MAX_DESCRIPTION_LENGTH)}`);
  return defineTool({
    name: "use_skill",
    description: `Get the user's instructions for one kind of task. Call it before you begin such a task.\n${list.join("\n")}`,
    parameters: z.object({ name: z.enum(skills.map(({ name }) => name)) }),
    risk: "none",
    execute: ({ name }) =>
      skills
        .filter((skill) => skill.name === name)
        .map(instructionsOf)
        .join(""),
  });
}
