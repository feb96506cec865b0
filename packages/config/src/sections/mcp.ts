import * as z from "zod";
import { duration, httpUrl, setting, text } from "../setting.js";

const secrets = () => setting(z.record(z.string(), z.string()).optional(), { isSecret: true });

const mcpServer = z
  .strictObject({
    command: setting(text().optional(), { resets: "url" }),
    args: z.array(z.string()).optional(),
    env: secrets(),
    cwd: setting(text().optional(), { isPath: true }),
    url: setting(httpUrl().optional(), { resets: "command" }),
    headers: secrets(),
    start_timeout: duration().optional(),
    call_timeout: duration().optional(),
    required: z.boolean().optional(),
    enabled: setting(z.boolean().optional(), { harmless: (enabled) => !enabled }),
  })
  .refine(
    ({ command, url, enabled }) => enabled === false || (command === undefined) !== (url === undefined),
    "needs either a command or a url",
  );

export const mcp = z.record(z.string(), mcpServer).default({});
