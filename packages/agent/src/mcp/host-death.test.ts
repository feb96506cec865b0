import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "tsup";
import { expect, onTestFinished, test } from "vitest";
import { eventually, isRunning } from "../../../../test/machine.js";
import { folderWith } from "../../test/workspace.js";

const pathOf = (name) => JSON.stringify(fileURLToPath(new URL(name, import.meta.url)));

test("a server behind a wrapper script does not outlive its host, however the host ends", async () => {
  const folder = folderWith({
    "wrapper.sh": `trap '' TERM HUP; "$1" ${pathOf("../../test/mcp-server.mjs")}; true`,
    "host.ts": `import { writeFileSync } from "node:fs";
      import { connectMcpServers } from ${pathOf("mcp-servers.ts")};
      const how = process.argv[2];
      const server = { command: "bash", args: ["wrapper.sh", process.execPath], env: { PID_FILE: how }, required: true };
      connectMcpServers({ server }).then(() => {
        writeFileSync(how + ".connected", "");
        if (how === "exit") process.exit();
        process.kill(process.pid, how);
      });`,
  });
  const options = { config: false, silent: true, format: "cjs", noExternal: [/./], outDir: folder.path };
  await build({ ...options, entry: [folder.at("host.ts")], outExtension: () => ({ js: ".cjs" }) });

  const endings = ["exit", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"];
  for (const how of endings) {
    const host = spawn(process.execPath, ["host.cjs", how], { cwd: folder.path, stdio: "inherit" });
    onTestFinished(() => host.kill("SIGKILL"));
    await expect.poll(() => existsSync(folder.at(`${how}.connected`)), eventually).toBe(true);
  }
  await expect.poll(() => endings.filter((how) => isRunning(folder.read(how))), eventually).toEqual([]);
});
