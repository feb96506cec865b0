// Whatever names the original by its absolute path must name the copy, or the copy's tests would run the original's code.
import { existsSync, readFileSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isInside, resolveLinks, withoutRepositoryVariables } from "@attractor/agent/internal";
import type { Variables } from "../workspace.js";
import { namesIn } from "./entries.js";

/** The top of an original and of its copy, as real paths. */
export interface Relocation {
  readonly from: string;
  readonly to: string;
}

const EDITABLE_INSTALL =
  /\/(site|dist)-packages\/([^/]+\.(pth|egg-link)|_[^/]*editable[^/]*\.py|[^/]+\/direct_url\.json)$/;
const TOOL_STATE =
  /\/(pyvenv\.cfg|CMakeCache\.txt|\.dart_tool\/package_config\.json|node_modules\/(\.bin\/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*))$/;
const PATH_VARIABLE =
  /PATH$|^(VIRTUAL_ENV|CONDA_PREFIX|UV_PROJECT_ENVIRONMENT|BUNDLE_GEMFILE|GEM_HOME|RUBYLIB|PERL5LIB|CARGO_TARGET_DIR)$/;
const ABSOLUTE_PATH = /(?<![\w.-])\/[\w.@+-][^\s"'`:;,()]*/g;

/** Whether a file is one into which an installer writes the project's path. */
export function namesItsProject(file: string): boolean {
  if (EDITABLE_INSTALL.test(file) || TOOL_STATE.test(file)) return true;
  const folder = dirname(file);
  return basename(folder) === "bin" && ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(`${folder}/../${name}`));
}

/** A text in which each path into the original leads into the copy. */
export function relocateText(text: string, relocation: Relocation): string {
  const { from, to } = relocation;
  const literal = from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text
    .split(new RegExp(`(?<![\\w.-])${literal}(?![\\w.@+-])`))
    .map((part, index) =>
      part.replace(ABSOLUTE_PATH, (path, at) => (index > 0 && at === 0 ? path : relocatePath(path, relocation))),
    )
    .join(to);
}

/** What a link of the original is to say in the copy. One that leads out of the tree keeps its destination. */
export function relocateLink(link: string, text: string, relocation: Relocation): string {
  const destination = resolve(dirname(link), text);
  return !isAbsolute(text) && isInside(destination, relocation.from) ? text : relocatePath(destination, relocation);
}

/** The variables for commands in a copy. None leads to the original's repository, programs or code. */
export function relocateVariables(variables: Variables, relocation: Relocation): Variables {
  const relocated = withoutRepositoryVariables(variables);
  const relocateAll = (paths: readonly string[]): string =>
    [...new Set(paths.map((path) => relocatePath(path, relocation)))].join(delimiter);
  for (const [name, value] of Object.entries(relocated)) {
    if (value?.includes("/") && PATH_VARIABLE.test(name)) relocated[name] = relocateAll(value.split(delimiter));
  }
  // An environment that lies outside the project is not copied, so the copy's code must come before its installs.
  const shared = [relocated.VIRTUAL_ENV, relocated.CONDA_PREFIX]
    .flatMap((environment) => (environment && !isInside(environment, relocation.to) ? editableRoots(environment) : []))
    .filter((root) => relocatePath(root, relocation) !== root);
  if (shared.length > 0)
    relocated.PYTHONPATH = relocateAll([...shared, ...(relocated.PYTHONPATH?.split(delimiter) ?? [])]);
  return relocated;
}

/** The original may also be named by way of a link, as all in a Mac's `/tmp` is. */
function relocatePath(path: string, { from, to }: Relocation): string {
  if (!isAbsolute(path) || isInside(path, to)) return path;
  for (let above = path; above !== dirname(above); above = dirname(above)) {
    if (above === from || (existsSync(above) && resolveLinks(above) === from)) return join(to, relative(above, path));
  }
  return path;
}

/** The folders from which a Python environment imports its editable installs. */
function editableRoots(environment: string): string[] {
  const inside = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
  const installed = inside(join(environment, "lib")).flatMap((python) => inside(join(python, "site-packages")));
  return installed
    .filter((file) => EDITABLE_INSTALL.test(file))
    .flatMap((file) => {
      const text = readFileSync(file, "utf8");
      if (file.endsWith(".pth")) return text.match(/^\/.*/gm) ?? [];
      const packages = /^MAPPING\b.*/m.exec(text)?.[0].match(/(?<=')\/[^']*/g) ?? [];
      return packages.map((path) => dirname(path));
    });
}
