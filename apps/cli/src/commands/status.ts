import type { RunReport } from "@attractor/pipeline";
import { itemDetail } from "@attractor/pipeline/internal";
import { filterItems, ITEM_GROUPS } from "@attractor/pipeline/internal/fold";
import { painterFor } from "@attractor/tui/text";
import { itemReport, itemTable, statusReport } from "@attractor/tui/views";
import type { Command } from "commander";
import { itemFlag, jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { printError, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("[id]", RUN_ARGUMENT, "last")
    .addOption(itemFlag("only this item of a for_each"))
    .option("--items [filter]", `list the items; or those that are ${ITEM_GROUPS.join(", ")}; or that hold a text`)
    .addOption(jsonFlag())
    .action(status);
}

interface StatusFlags extends StoredRunFlags {
  readonly item?: string;
  readonly items?: string | true;
}

async function status(id: string, { json, item: named, items, ...place }: StatusFlags): Promise<void> {
  const run = await withRuns(place, async (runs) => runs.read(await namedRun(runs, id)));
  const item = named === undefined ? undefined : itemDetail(run, named);
  const paint = painterFor(process.stdout);
  if (items !== undefined) listItems((item ?? run).fans, items === true ? "" : items, json);
  else if (json) printJson(item ?? { ...run, source: run.source.path });
  else process.stdout.write(`${item ? itemReport(run, item, paint) : statusReport(run, paint)}\n`);
}

function listItems(fans: RunReport["fans"], filter: string, json = false): void {
  const group = ITEM_GROUPS.find((name) => name === filter);
  const lists = fans
    .map((fan) => ({ fan, items: filterItems(fan.items, group ? { group } : { search: filter }) }))
    .filter(({ items }) => items.length > 0);
  if (json) printJson(lists.flatMap(({ items }) => items));
  else if (lists.length === 0) printError(filter ? "No item matches." : "There are no items.");
  else process.stdout.write(`${itemTable(lists, painterFor(process.stdout))}\n`);
}
