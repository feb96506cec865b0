import { Command } from "commander";
import { expect, test } from "vitest";
import { commands } from "../src/command-list.js";

function linesOf(command, path) {
  const choices = ({ argChoices }) => (argChoices ? ` (${argChoices.join(", ")})` : "");
  const operands = command.registeredArguments.map((each) => {
    const name = each.name() + (each.variadic ? "..." : "");
    return (each.required ? `<${name}>` : `[${name}]`) + choices(each);
  });
  const name = `${path} ${[command.name(), ...command.aliases()].join("|")}`;
  return [
    [name, ...operands].join(" "),
    ...command.options.map((option) => `  ${option.flags}${choices(option)}`).sort(),
    ...command.commands.flatMap((child) => linesOf(child, name)),
  ];
}

test("the commands and flags are those that were promised", async () => {
  const lines = [];
  for (const { name, load } of commands.toSorted((a, b) => a.name.localeCompare(b.name))) {
    const command = new Command(name);
    (await load()).define(command);
    lines.push(...linesOf(command, "attractor"));
  }
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("../../../api/cli.txt");
});
