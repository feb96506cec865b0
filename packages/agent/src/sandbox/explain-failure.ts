import type { ExecResult } from "../environment/execution-environment.js";

const NETWORK_ERROR =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|network is unreachable|could not resolve|unable to resolve|failure (in name resolution|resolving)|name or service not known|nodename nor servname|no such host|connection refused|(failed|couldn't|could not|unable) to connect|fetch failed|dial tcp/i;
const NETWORK_PROGRAM =
  /\b(curl|wget|ssh|scp|ping|git (clone|fetch|pull|push)|(pip3?|npm|pnpm|yarn|cargo|gem) (install|add|ci))\b/;
const QUIET_ABOUT_ERRORS = /\b(curl .*-\w*s|wget .*-\w*q)/;
const WRITE_ERROR =
  process.platform === "darwin" ? /operation not permitted|EPERM/i : /read-only file system|EROFS|resource busy/i;
/** Errors come at the end. Further up, such words are more likely the text of a file. */
const TAIL_LENGTH = 2000;

/** Notes for a command that seems to have run into the sandbox, so that the model does not hunt for another cause. */
export function explainFailure(command: string, result: ExecResult, allowNetwork: boolean): string[] {
  const failed = result.exitCode !== 0;
  const usesNetwork = NETWORK_PROGRAM.test(command);
  const errors = result.stderr.slice(-TAIL_LENGTH) + (failed || usesNetwork ? result.stdout.slice(-TAIL_LENGTH) : "");
  const notes: string[] = [];
  if (!allowNetwork && (NETWORK_ERROR.test(errors) || (failed && QUIET_ABOUT_ERRORS.test(command)))) {
    notes.push("The sandbox has no network, which may be why this failed. The user can allow it with --allow-network.");
  }
  if (WRITE_ERROR.test(errors)) {
    notes.push(
      "The sandbox lets commands write only in the workspace and $TMPDIR, and not git's hooks or configuration. " +
        "That may be why this failed.",
    );
  }
  return notes;
}
