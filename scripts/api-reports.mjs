// Writes what each published entry exports to api/, from the built types. With --check, it fails if a report is out of date.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { root } from "./toolchain.mjs";

const isCheck = process.argv.includes("--check");
const scratch = mkdtempSync(join(tmpdir(), "attractor-api-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const entries = readdirSync(join(root, "packages")).flatMap(entriesOf);
const configs = entries.map(configFor);
const compilerState = CompilerState.create(configs[0], { additionalEntryPoints: entries.map(({ types }) => types) });

for (const [index, config] of configs.entries()) {
  const { succeeded, apiReportChanged } = Extractor.invoke(config, {
    compilerState,
    localBuild: !isCheck,
    messageCallback,
  });
  if (succeeded) continue;
  process.exitCode = 1;
  if (apiReportChanged)
    console.error(`api/${entries[index].name}.api.md is out of date. If you meant that, run pnpm api.`);
}

/** Leaves out what is only information. */
function messageCallback(message) {
  message.handled = message.logLevel === "info";
}

function entriesOf(name) {
  const folder = join(root, "packages", name);
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  if (manifest.private) return [];
  const promised = Object.entries(manifest.exports).filter(([path]) => !path.startsWith("./internal"));
  return promised.map(([path, { types }]) => {
    if (!existsSync(join(folder, types))) throw new Error(`${manifest.name} is not built.`);
    return { name: name + path.slice(1).replace("/", "-"), folder, types: join(folder, types) };
  });
}

function configFor({ name, folder, types }) {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], skipLibCheck: true };
  return ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: join(root, "api"),
        reportTempFolder: scratch,
        // A type that is only reached through an export is promised too.
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: { default: { logLevel: "error" } } },
    },
  });
}
