/** Names that change how a shell or another program starts, or where it looks for things. */
const CONTROLS_PROGRAMS = new RegExp(
  [
    "^(ENV|IFS|HOME|PWD|OLDPWD|SHELL|SHLVL|PS[0-4]|PROMPT_COMMAND|GLOBIGNORE|EXECIGNORE|POSIXLY_CORRECT|TMOUT|FUNCNEST)$",
    "^(CI|CC|CXX|MAKE|MAKEFILES|TMPDIR|ZDOTDIR|EDITOR|VISUAL|PAGER|LANG|TZ|OPTIND|GO(ROOT|ENV|PROXY|WORK|TOOLCHAIN))$",
    "^(BASH|PYTHON|PERL|RUBY|RUST|CGO|_|(LD|DYLD|GLIBC|LC|XDG|GIT|SSH|SSL|NODE|NPM|YARN|PNPM|PIP|PYTEST|CARGO)_)",
    "^(JAVA|JDK|MAVEN|GRADLE|GEM|BUNDLE|DOTNET|DOCKER|ATTRACTOR)_",
    "(PATH|FLAGS|OPTS|_OPTIONS|_HOME|_PROXY)$",
    "^(npm_|[a-z]+_proxy$)",
  ].join("|"),
);

export function controlsPrograms(name: string): boolean {
  return CONTROLS_PROGRAMS.test(name);
}
