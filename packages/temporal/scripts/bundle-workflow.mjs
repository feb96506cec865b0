// Bundles the workflow with the engine for Temporal's sandbox, so that no worker spends its start on that.
import { rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";

const inDist = (name) => fileURLToPath(new URL(`../dist/${name}`, import.meta.url));

const { code } = await bundleWorkflowCode({ workflowsPath: inDist("workflow.js"), logger: new DefaultLogger("WARN") });
writeFileSync(inDist("workflow-bundle.cjs"), code);
rmSync(inDist("workflow.js"));
writeFileSync(
  inDist("command.d.ts"),
  "// Only the `attractor` command of the same version uses this entry.\nexport {};\n",
);
