import * as z from "zod";
import { count, setting, text } from "../setting.js";

const PORTS = "must be from 0 to 65535";

export const server = z
  .strictObject({
    host: setting(text().default("127.0.0.1"), { variable: "ATTRACTOR_HOST", flag: "--host" }),
    port: setting(z.int().min(0, PORTS).max(65_535, PORTS).default(9000), {
      variable: "ATTRACTOR_PORT",
      flag: "--port",
    }),
    concurrency: setting(count().default(4), { variable: "ATTRACTOR_CONCURRENCY", flag: "--concurrency" }),
    roots: setting(z.array(text()).default([]), { flag: "--root", isPath: true }),
    allowed_hosts: setting(z.array(text()).default([]), { flag: "--allow-host", accumulates: true }),
  })
  .prefault({});
