import type { Command } from "commander";
import { defineTakeBack } from "../run/take-back.js";

export function define(command: Command): void {
  defineTakeBack(command, "undo");
}
