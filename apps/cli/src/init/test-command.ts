import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { SettingsError } from "@attractor/config";
import * as z from "zod";

const manifestSchema = z.object({
  packageManager: z.string().optional().catch(undefined),
  scripts: z.object({ test: z.string().optional() }).optional().catch(undefined),
});

type IsInstalled = (program: string) => boolean;

const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

/** A file's name, and the command for a project that has it. The first that matches counts. */
const BY_FILE: readonly (readonly [RegExp, string])[] = [
  [/^Cargo\.toml$/, "cargo test"],
  [/^go\.mod$/, "go test ./..."],
  [/^deno\.jsonc?$/, "deno test"],
  [/^gradlew$/, "./gradlew test"],
  [/^build\.gradle(\.kts)?$/, "gradle test"],
  [/^mvnw$/, "./mvnw test"],
  [/^pom\.xml$/, "mvn test"],
  [/^mix\.exs$/, "mix test"],
  [/^Package\.swift$/, "swift test"],
  [/^build\.zig$/, "zig build test"],
  [/\.(slnx?|csproj|fsproj)$/, "dotnet test"],
  [/^phpunit\.xml(\.dist)?$/, "vendor/bin/phpunit"],
  [/^\.rspec$/, "bundle exec rspec"],
  [/^Rakefile$/, "bundle exec rake test"],
];

/** The command that a project's own files say will test it. It does without a package manager that is not installed. */
export function findTestCommand(folder: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new SettingsError(`${folder} is not a folder.`);
  const names = readdirSync(folder);
  const isInstalled = (program: string): boolean =>
    (env.PATH ?? "").split(delimiter).some((place) => existsSync(join(place, program)));
  return (
    packageScript(folder, isInstalled) ??
    taskRunner(folder, names) ??
    BY_FILE.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1] ??
    python(folder, names, isInstalled)
  );
}

function packageScript(folder: string, isInstalled: IsInstalled): string | undefined {
  const file = join(folder, "package.json");
  const text = readText(file);
  if (text === undefined) return undefined;
  try {
    const { scripts, packageManager } = manifestSchema.parse(JSON.parse(text));
    if (!scripts?.test || scripts.test.includes("no test specified")) return undefined;
    const manager = /^(npm|pnpm|yarn|bun)@/.exec(packageManager ?? "")?.[1] ?? managerByLockfile(resolve(folder));
    // Any manager's node_modules serves npm's scripts too. Without one, the missing manager is the thing to report.
    if (!isInstalled(manager) && existsSync(join(folder, "node_modules"))) return "npm test";
    // `bun test` is Bun's own runner, and not the script.
    return manager === "bun" ? "bun run test" : `${manager} test`;
  } catch (cause) {
    throw new SettingsError(`${file} is not valid JSON. Mend it, or name the test command with --test.`, { cause });
  }
}

/** In a monorepo the lockfile is further up. */
function managerByLockfile(folder: string): string {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const manager = Object.entries(LOCKFILES).find(([name]) => has(name))?.[1];
  const isTop = has("package-lock.json") || has(".git") || dirname(folder) === folder;
  return manager ?? (isTop ? "npm" : managerByLockfile(dirname(folder)));
}

function taskRunner(folder: string, names: readonly string[]): string | undefined {
  for (const name of names.filter((each) => /^(GNU)?makefile$|^\.?justfile$/i.test(each))) {
    const text = readText(join(folder, name)) ?? "";
    const target = ["test", "tests", "check"].find((each) => new RegExp(`^${each}\\s*:(?!=)`, "m").test(text));
    if (target) return `${/just/i.test(name) ? "just" : "make"} ${target}`;
  }
  return undefined;
}

function python(folder: string, names: readonly string[], isInstalled: IsInstalled): string | undefined {
  const marks = /^(pyproject\.toml|pytest\.ini|tox\.ini|setup\.(py|cfg)|requirements.*\.txt|conftest\.py|test_.*\.py)$/;
  if (!names.some((name) => marks.test(name))) return undefined;
  if (names.includes("manage.py")) return "python3 manage.py test";
  if (names.includes("uv.lock") && isInstalled("uv")) return "uv run pytest";
  if (names.includes("poetry.lock") && isInstalled("poetry")) return "poetry run pytest";
  const local = [".venv/bin/python", "venv/bin/python"].find((path) => existsSync(join(folder, path)));
  return `${local ?? "python3"} -m pytest`;
}

/** Another program's file, of which only ASCII words matter, so that a comment in any encoding does no harm. */
function readText(file: string): string | undefined {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? new TextDecoder().decode(readFileSync(file)) : undefined;
}
