import * as z from "zod";
import { always, setting, text } from "../setting.js";

/** The default depends on the environment, so the lowest layer supplies it. */
export const home = setting(text(), { variable: "ATTRACTOR_HOME", isPath: true });

export const theme = setting(z.enum(["auto", "dark", "light", "plain"]).default("auto"), {
  variable: "ATTRACTOR_THEME",
  harmless: always,
});
