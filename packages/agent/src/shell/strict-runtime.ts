// The shell functions that a strict script calls, and the reading of what they print. They keep to bash 3.2, which is
// what macOS has, and to one line, so that the script's own lines keep their numbers.

/** Set while a function is called as a condition. */
export const ASKED = "__strict_asked";
/** `PIPE FLAGS LABEL... STATUS...` fails if a command of the pipe before it did. Flags: `e`arly readers, `q`uiet. */
export const PIPE = "__strict_pipe";
/** `CHECK LABEL [STATUS]` fails as the command before it did, in a place where `set -e` takes notice. */
export const CHECK = "__strict_check";
/** Reads what a pipe's reader left, so that the writer can finish. It gives up on one that has no end. */
export const DRAIN = "__strict_drain";
/** In place of `eval`, for text that is known only when it runs. */
export const BLIND_EVAL = "__strict_eval";

// Patterns for text that cannot be parsed beforehand. Where it may hold a condition, `pipefail` could turn that
// condition's answer round. The brackets keep the patterns from matching themselves.
const TAKES_CHARGE = "*[$][?]*|*[P]IPESTATUS*|*set\\ [+]*";
const MAY_ASK = "*$'\\041'\\ *|*[i]f\\ *|*[w]hile\\ *|*[u]ntil\\ *|*[g]rep\\ -*q*";

const SIGPIPE_STATUS = 141;
const DRAINED_BYTES = 100_000_000;
const NOTE = /\[strict shell\] status (\d+) from: (.*)\n?/g;

export const FUNCTIONS = `
  ${ASKED}=;
  __strict_note() { [ -n "$${ASKED}" ] || printf '[strict shell] status %s from: %.200s\\n' "$1" "\${2%%$'\\n'*}" >&2; };
  ${CHECK}() {
    local status=\${2:-$?};
    if [ "$status" != 0 ] && [[ $- == *e* ]]; then __strict_note "$status" "$1"; fi;
    return "$status";
  };
  ${PIPE}() {
    local flags=$1 count=$(($# / 2)) at status;
    shift;
    local -a words; words=("$@");
    [ -z "$${ASKED}" ] || return "\${words[2 * count - 1]}";
    for ((at = count - 1; at >= 0; at--)); do
      status=\${words[count + at]};
      if [ "$status" = 0 ]; then continue; fi;
      if [ "$status" = ${SIGPIPE_STATUS} ] && [[ $flags == *e* ]]; then return 0; fi;
      [[ $flags == *q* ]] || __strict_note "$status" "\${words[at]}";
      return "$status";
    done;
  };
  ${DRAIN}() { local status=$?; command -p head -c ${DRAINED_BYTES} >/dev/null 2>&1 || :; return "$status"; };
  ${BLIND_EVAL}() {
    local __strict_options=$(shopt -po pipefail) __strict_status;
    case $* in ${TAKES_CHARGE}|${MAY_ASK}) ;; *) set -o pipefail;; esac;
    eval "$@";
    __strict_status=$?;
    eval "$__strict_options";
    return $__strict_status;
  };
  __strict_error() {
    if [[ $- != *e* || $1 == ${SIGPIPE_STATUS} || $2 == __strict_* || $2 == return* ]]; then return 0; fi;
    if [ $# -gt 3 ]; then __strict_note "$1" "... | $2"; else __strict_note "$1" "$2"; fi;
  };
`
  .trimStart()
  .replace(/\n\s*/g, " ");

export const STOP_AT_FAILURE = `set -eE; trap '__strict_error $? "$BASH_COMMAND" \${PIPESTATUS[@]}' ERR; `;

/** Before a script's last command, whose failure is the script's by any rules and needs no note. */
export const NO_NOTE = "trap - ERR; ";

/** Put before a script whose text is known only when it runs. */
export const BLIND_SHELL = `case $BASH_EXECUTION_STRING in ${TAKES_CHARGE}) ;; ${MAY_ASK}) set -e;; *) set -eo pipefail;; esac; `;

/** The command at which the rules stopped a script, if they did. */
export function stoppedAt(stderr: string, exitCode: number): string | undefined {
  const notes = [...stderr.matchAll(NOTE)].filter(([, status]) => Number(status) === exitCode);
  // Each subshell that the failure ends adds a note at once. The first of those is the nearest to the cause.
  const first = notes.findLast((note, at) => {
    const before = notes[at - 1];
    return !before || before.index + before[0].length < note.index;
  });
  return first?.[2];
}

/** A strict script's error output, as it would be without the rules. */
export function withoutNotes(stderr: string): string {
  return stderr.replace(NOTE, "");
}
