import type { CodeLanguage } from "@attractor/agent";

/** A piece of code on the workbench. Its tests import it as the module `snippet`. */
export interface Snippet {
  readonly language: CodeLanguage;
  readonly code: string;
  readonly tests?: string;
}

export const EXTENSIONS: Readonly<Record<CodeLanguage, string>> = {
  python: "py",
  javascript: "js",
  typescript: "ts",
  tsx: "tsx",
};

/** The names of a module's file and of its tests' file. */
export function fileNames(
  language: CodeLanguage,
  stem = "snippet",
  extension = EXTENSIONS[language],
): { code: string; tests: string } {
  return {
    code: `${stem}.${extension}`,
    tests: language === "python" ? `test_${stem}.py` : `${stem}.test.${extension}`,
  };
}

/** Tests that import the module under another name. `file` has the extension that a script's import should have. */
export function retarget(tests: string, language: CodeLanguage, from: string, file: string): string {
  const name = from.replace(/[^\w]/g, "\\$&");
  if (language !== "python") {
    return tests.replace(new RegExp(`(?<=["']\\./)${name}(\\.[cm]?[jt]sx?)?(?=["'])`, "g"), () => file);
  }
  const to = file.replace(/\.py$/, "");
  return tests
    .replace(
      new RegExp(
        `(?<=^\\s*from )${name}(?= import)|(?<=^\\s*import )${name}(?= as )|(?<=patch\\(["'])${name}(?=\\.)`,
        "gm",
      ),
      () => to,
    )
    .replace(new RegExp(`(?<=^\\s*import )${name}$`, "gm"), () => `${to} as ${from}`);
}
