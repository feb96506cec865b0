/** Which variables a command inherits: all but secrets (`filtered`), `all`, a few basic ones (`core`), or `none`. */
export type EnvPolicy = "filtered" | "all" | "core" | "none";

export type Variables = Record<string, string>;

const SECRET_NAME =
  /(^|_)(API_?KEYS?|SECRETS?|(AUTH)?TOKEN|CREDENTIALS?|(ACCESS|PRIVATE|SECRET)_KEY(_BASE)?|PASSPHRASE)$|PASSW(OR)?D$/i;

const CORE_NAMES = new Set(
  `PATH HOME USER LOGNAME SHELL LANG TERM TMPDIR TZ GOPATH GOROOT CARGO_HOME RUSTUP_HOME NVM_DIR PNPM_HOME VOLTA_HOME
   JAVA_HOME PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX GEM_HOME GEM_PATH DOTNET_ROOT`.split(/\s+/),
);

/** Nobody is at the keyboard, so nothing may open an editor, a pager or a password prompt. */
export const UNATTENDED: Variables = {
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
};

/** The variables that a policy lets through. */
export function filterVariables(variables: Record<string, string | undefined>, policy: EnvPolicy): Variables {
  const kept: Variables = {};
  for (const [name, value] of Object.entries(variables)) {
    if (value !== undefined && passes(name, policy)) kept[name] = value;
  }
  return kept;
}

function passes(name: string, policy: EnvPolicy): boolean {
  switch (policy) {
    case "all":
      return true;
    case "filtered":
      return !SECRET_NAME.test(name);
    case "core":
      return CORE_NAMES.has(name) || name.startsWith("LC_");
    case "none":
      return false;
  }
}
