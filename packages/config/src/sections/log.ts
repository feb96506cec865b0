import * as z from "zod";
import { always, setting, text } from "../setting.js";

/** From the quietest to the most talkative. */
export const logLevels = ["off", "error", "warn", "info", "debug"] as const;

export const log = z
  .strictObject({
    level: setting(z.enum(logLevels).default("info"), { variable: "ATTRACTOR_LOG_LEVEL", harmless: always }),
    /** By default, `attractor.log` in the home folder. */
    file: setting(text().optional(), { variable: "ATTRACTOR_LOG_FILE", isPath: true }),
  })
  .prefault({});
