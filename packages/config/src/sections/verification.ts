import { defaultVerification, MOST_VOTES, verificationTiers } from "@attractor/pipeline/internal/values";
import * as z from "zod";
import { always, count, setting, text } from "../setting.js";

const { tiers, retries, threshold, votes } = defaultVerification;
const FRACTION = "must be above 0 and at most 1";

/** Anyone may make verification stricter. What makes it laxer takes trust. */
const raises =
  (builtIn: number) =>
  (value: unknown, replaced: unknown = builtIn): boolean =>
    Number(value) >= Number(replaced);

const keepsTiers = (value: unknown, replaced: unknown = tiers): boolean =>
  [replaced].flat().every((tier) => [value].flat().includes(tier));

export const verification = z
  .strictObject({
    tiers: setting(z.array(z.enum(verificationTiers)).default([...tiers]), { harmless: keepsTiers }),
    retries: setting(z.int().min(0, "must be 0 or more").default(retries), { harmless: always }),
    threshold: setting(z.number().gt(0, FRACTION).max(1, FRACTION).default(threshold), {
      harmless: raises(threshold),
    }),
    votes: setting(count().max(MOST_VOTES, `must be at most ${MOST_VOTES}`).default(votes), {
      harmless: raises(votes),
    }),
    escalation_model: setting(text().optional(), { harmless: always }),
  })
  .prefault({});
