import { briefReason } from "../engine/join-outcome.js";
import type { Pause } from "../engine/protocol.js";
import type { ItemReport } from "./fan-fold.js";
import type { History } from "./history.js";

const ITEMS_SHOWN = 10;
const REASON_LENGTH = 200;

/** Adds to the pause of a `for_each` what a person decides by: how its items have fared, and what the rest will take. */
export function withItemResults(pause: Pause, history: History): Pause {
  const fan = pause.fan === undefined ? undefined : history.fans.get(pause.fan);
  const begun = fan?.items.filter(({ startedAt }) => startedAt !== undefined) ?? [];
  if (!fan || begun.length === 0) return pause;
  const failedFirst = begun.toSorted((a, b) => Number(b.status === "fail") - Number(a.status === "fail"));
  const lines = failedFirst.slice(0, ITEMS_SHOWN).map(lineOf);
  if (begun.length > ITEMS_SHOWN) lines.push(`- and ${begun.length - ITEMS_SHOWN} more`);
  const rest = history.forecast(fan, 0);
  if (rest)
    lines.push(
      `So far they cost ${dollars(fan.costUsd)}. The rest is projected to cost ${dollars(rest.costUsd)} and take ${time(rest.ms)}.`,
    );
  return { ...pause, reason: [pause.reason, ...lines].join("\n") };
}

function lineOf({ label, status, reason = "", costUsd }: ItemReport): string {
  const why = briefReason(reason, REASON_LENGTH);
  return `- ${label}: ${status}${costUsd > 0 ? `, ${dollars(costUsd)}` : ""}${why && ` (${why})`}`;
}

function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

function time(ms: number): string {
  if (ms < 90_000) return `${Math.ceil(ms / 1000)} s`;
  return ms < 5_400_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}
