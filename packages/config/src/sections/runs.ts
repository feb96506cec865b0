import { defaultVerification, lowers, MOST_VOTES, verificationTiers } from "@attractor/pipeline/internal/values";
import * as z from "zod";
import { always, amount, count, section, setting, text } from "./setting.js";

export const limits = section("limits", {
  max_turns: setting("stop a session after this many replies", count().optional(), {
    flag: "--max-turns",
    safeUntrusted: lowers(),
  }),
});

export const memory = section("memory", {});

export const copies = section("copies", {});

export const planning = section("planning", {});

const { tiers, retries, threshold, votes } = defaultVerification;
const FRACTION = "must be above 0 and at most 1";

/** Anyone may make verification stricter. What makes it laxer takes trust. */
const raises =
  (builtIn: number) =>
  (value: unknown, replaced: unknown = builtIn): boolean =>
    Number(value) >= Number(replaced);

const keepsTiers = (value: unknown, replaced: unknown = tiers): boolean =>
  [replaced].flat().every((tier) => [value].flat().includes(tier));

export const verification = section("verification", {
  tiers: setting(
    "the tiers that are run. With `vote`, every stage that has criteria gets one",
    z.array(z.enum(verificationTiers)).default([...tiers]),
    { safeUntrusted: keepsTiers },
  ),
  retries: setting("how often work that fails goes back to its stage", amount().default(retries), {
    safeUntrusted: always,
  }),
  threshold: setting(
    "the confidence at which a gate with `auto_approve_confidence=true` passes by itself",
    z.number().gt(0, FRACTION).max(1, FRACTION).default(threshold),
    { safeUntrusted: raises(threshold) },
  ),
  votes: setting("the judges in a vote", count().max(MOST_VOTES, `must be at most ${MOST_VOTES}`).default(votes), {
    safeUntrusted: raises(votes),
  }),
  escalation_model: setting("the model that takes over when the retries are used up", text().optional(), {
    safeUntrusted: always,
  }),
});

/** Added text is no more than a project's AGENTS.md. A file may be any of the user's, so naming one takes trust. */
export const systemPrompt = section("system_prompt", {
  append: setting("text that is added to the system prompt", z.string().optional(), {
    safeUntrusted: (_text, replaced) => replaced === undefined,
  }),
  append_file: setting("a file of such text", text().optional(), { isPath: true }),
  replace: setting(
    "text in place of the built-in prompt. The workspace's description and `AGENTS.md` still follow",
    text().optional(),
    { resets: "replace_file" },
  ),
  replace_file: setting("a file of such text", text().optional(), { isPath: true, resets: "replace" }),
}).refine((prompt) => !(prompt.replace && prompt.replace_file), "takes either replace or replace_file");
