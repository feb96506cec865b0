import { sandboxKinds } from "@attractor/agent/internal";
import * as z from "zod";
import { always, count, setting, text } from "../setting.js";

const paths = () => z.array(text()).default([]);

export const sandbox = z
  .strictObject({
    kind: setting(z.enum(sandboxKinds).default("auto"), {
      variable: "ATTRACTOR_SANDBOX",
      flag: "--sandbox",
      harmless: (kind, replaced) => kind === "os" && replaced !== "docker",
    }),
    allow_network: setting(z.boolean().default(false), { flag: "--allow-network", harmless: (allowed) => !allowed }),
    writable: setting(paths(), { isPath: true, accumulates: true }),
    readable: setting(paths(), { isPath: true, accumulates: true }),
    hidden: setting(paths(), { isPath: true, accumulates: true, harmless: always }),
    image: text().optional(),
    memory_mb: count().optional(),
    processes: count().optional(),
    cpus: z.number().positive("must be more than 0").optional(),
  })
  .prefault({});
