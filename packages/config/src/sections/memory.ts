import * as z from "zod";
import { always, setting } from "../setting.js";

export const memory = z
  .strictObject({
    /** Without it, each pipeline decides. */
    enabled: setting(z.boolean().optional(), { flag: "--memory", harmless: (enabled) => enabled === false }),
    tokens: setting(z.int().min(0, "must be 0 or more").default(800), { harmless: always }),
  })
  .prefault({});
