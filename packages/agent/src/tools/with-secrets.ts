import { isDeepStrictEqual } from "node:util";
import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { loadFile, textToShow } from "../environment/file-state.js";
import { messageOf } from "../environment/system-error.js";
import { CLIPPED_LINE } from "../search/query.js";
import { type Masker, mapStrings, masksIn } from "../secrets/masker.js";
import { hasSecretName } from "../secrets/recognize.js";
import { MAX_SECRET_FILE_BYTES } from "../secrets/secret-files.js";
import type { ToolAccess, ToolGrant, ToolInvocation, ToolOutput } from "./agent-tool.js";

const MAX_NAMED_FILES = 20;

/**
 * A call whose output has masks in place of secrets, and whose tool is handed no mask. An edit gets back the values
 * that its files hold already. Any other use of a mask is refused: were it filled in, a model could have any secret
 * by writing its name.
 */
export function withSecrets(invocation: ToolInvocation, masker: Masker): ToolInvocation {
  let grant: ToolGrant | undefined;
  return {
    ...invocation,
    grant(terms) {
      grant = terms;
      invocation.grant(terms);
    },
    async preview(context) {
      await learnNamedFiles(invocation, masker, context.environment);
      const diff = await (await unmasked(invocation, masker, context.environment)).preview(context);
      return diff && masker.mask(diff);
    },
    async run(context) {
      const { environment } = context;
      let result: ToolOutput;
      try {
        await learnNamedFiles(invocation, masker, environment);
        const real = await unmasked(invocation, masker, environment);
        if (grant && real !== invocation) real.grant(grant);
        result = await real.run({ ...context, masker });
      } catch (error) {
        result = { output: `Tool error (${invocation.tool.name}): ${messageOf(error)}`, isError: true };
      }
      // A subagent's pause comes as an error, whose class a copy would lose.
      if (result instanceof Error) return result;
      masker.refresh();
      const output = result.output
        .split(CLIPPED_LINE)
        .map((part, index, { length }) => (index < length - 1 ? masker.maskHead(part) : masker.mask(part)));
      return { ...result, output: output.join(CLIPPED_LINE), ...(result.diff && { diff: masker.mask(result.diff) }) };
    },
  };
}

/** A call may name a secret file outside the workspace, or in an environment that is not this machine. */
async function learnNamedFiles(call: ToolInvocation, masker: Masker, environment: ExecutionEnvironment): Promise<void> {
  const { reads = [], writes = [], command = "" } = call.access();
  const named = [...reads, ...writes, ...command.split(/[\s"'`;|&<>()=]+/)].filter(hasSecretName);
  // A file is known under its name from the workspace first, which is the name that a resume knows.
  if (named.length > 0 || call.tool.risk === "edit") masker.refresh();
  for (const path of [...new Set(named)].slice(0, MAX_NAMED_FILES)) {
    const info = await environment.fileInfo(path).catch(() => undefined);
    if (info?.kind !== "file" || info.size > MAX_SECRET_FILE_BYTES) continue;
    const file = await loadFile(environment, path).catch(() => undefined);
    if (file?.content) masker.addFile(file.name, textToShow(file.content.bytes));
  }
}

async function unmasked(
  call: ToolInvocation,
  masker: Masker,
  environment: ExecutionEnvironment,
): Promise<ToolInvocation> {
  const { tool } = call;
  const masks = tool.risk === "none" || tool.risk === "read" ? [] : masksIn(JSON.stringify(call.arguments) ?? "");
  if (masks.length === 0) return call;
  const access = call.access();
  const texts = tool.risk === "edit" ? await textsWritten(access, environment) : [];
  // This makes their private keys known, also after a resume.
  for (const text of texts) masker.mask(text);
  const holds = (part: string | undefined): boolean => part !== undefined && texts.some((text) => text.includes(part));
  const known = masks.filter((mask) => holds(masker.valueFor(mask)));
  // What a file has as it is, such as a manual's example, is only text.
  const stranger = masks.find((mask) => !known.includes(mask) && !holds(mask));
  if (stranger) throw new Error(refusalOf(stranger, tool.risk === "edit"));

  const prepared = tool.prepare(mapStrings(call.arguments, (text) => masker.unmask(text, known)));
  if (!prepared.ok) throw new Error(prepared.error);
  if (isDeepStrictEqual(prepared.invocation.access(), access)) return prepared.invocation;
  throw new Error("A mask cannot be part of a path. Nothing was changed.");
}

async function textsWritten({ writes = [] }: ToolAccess, environment: ExecutionEnvironment): Promise<string[]> {
  const files = await Promise.all(writes.map((path) => loadFile(environment, path)));
  return files.flatMap(({ content }) => (content ? textToShow(content.bytes) : []));
}

function refusalOf(mask: string, isEdit: boolean): string {
  const what = `${mask} is a mask for a secret that you are not shown`;
  return isEdit
    ? `${what}, and it can be kept only in a file that has that secret already. Nothing was changed. ` +
        "Have the code read the secret from where it is, or copy its file or its line with a command."
    : `${what}, so this call did not run. Have a command read the secret from where it is, ` +
        'as in: set -a; . ./.env; program "$NAME". To change a file that holds one, use an edit tool.';
}
