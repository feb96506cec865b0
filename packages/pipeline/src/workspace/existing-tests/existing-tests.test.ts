import { describe, expect, it } from "vitest";
import { existingTests } from "./existing-tests.js";

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const SCRIPTS = { test: "npm run unit && node scripts/smoke.js", unit: "mocha", start: "node server.js" };
const JS = `const { add } = require("../add");

describe("add", () => {
  it("adds", () => {
    assert.equal(add(2, 3), 5);
  });
});
`;
const PYTHON = `from calc import add


class TestAdd:
    @pytest.mark.parametrize(
        "a", [1, 2]
    )
    def test_adds(self, a):
        assert add(a, 0) == a
`;
const GO = `package calc

import (
\t"testing"
)

func TestAdd(t *testing.T) {
\tif Add(2, 3) != 5 {
\t\tt.Fail()
\t}
}
`;
const RUST = `pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(2, 3), 5);
    }
}
`;
const JAVA = `import org.junit.jupiter.api.Test;

class CalcTest {
  @Test
  void adds() {
    assertEquals(5, Calc.add(2, 3));
  }
}
`;
const RUBY = `RSpec.describe Calc do
  it "adds" do
    expect(Calc.add(2, 3)).to eq 5
  end
end
`;
const PROJECT = {
  "package.json": manifest(SCRIPTS),
  "server.js": "listen()",
  "scripts/smoke.js": "check()",
  "test.js": "check()",
  "index.test-d.ts": "expectType<number>(add(1, 2));",
  "test/add.js": JS,
  "test/page.js": 'it("renders", () => {\n  equal(page(), `\n# Title\n\nimport a from "a";\n`);\n});\n',
  "calc/example_test.go": "func ExampleAdd() {\n\tshow()\n\t// Output:\n\t// 5\n}\n",
  "src/text.rs": '#[test]\nfn prints() {\n    let want = "\nfive\n";\n    assert_eq!(show(), want);\n}\n',
  "test/fixtures/in.txt": "a\n",
  "src/commands/test.ts": "export function runSuite() {}",
  "spec/openapi.yaml": "paths:",
  "lib/rack/test/session.rb": "class Session; end",
  "tests/test_calc.py": PYTHON,
  "pyproject.toml": '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  "setup.cfg": "[metadata]\nname = calc\n",
  "tox.ini": "[testenv]\ndeps =\n  pytest\ncommands = pytest\n",
  "go.mod": "module calc\n",
  "calc/calc_test.go": GO,
  "Cargo.toml": '[package]\nname = "calc"\n[dependencies]\n',
  "src/lib.rs": RUST,
  "pom.xml": "<project><properties></properties><dependencies></dependencies></project>",
  "build.gradle": "dependencies {\n}\ntest {\n  useJUnitPlatform()\n}\n",
  "src/test/java/CalcTest.java": JAVA,
  "src/main/java/test/Harness.java": "class Harness {}",
  "gem/spec/calc_spec.rb": RUBY,
  Rakefile: "RSpec::Core::RakeTask.new(:spec)\ntask :docs\n",
  Makefile: "RUN = pytest\nSOURCES = a.c\ntest:\n\t$(RUN) $(SOURCES)\ndocs:\n\tmkdocs\n",
};

/** `change` is the new text, a pair of texts to replace, or nothing for a deletion. */
function rule(path, change, files = PROJECT, added = []) {
  const after = Array.isArray(change) ? files[path].replace(...change) : change;
  expect(after).not.toBe(files[path]);
  const project = { paths: Object.keys(files), read: async (name) => files[name], added: new Set(added) };
  return existingTests(project).rule(path, async () => after);
}

const append = (text) => [/$/, text];
const beforeLast = (closing, text) => [new RegExp(`${closing}\\n$`), `${text}$&`];

describe("the existing tests", () => {
  it.each([
    ["deleting a test", "test/add.js", undefined],
    ["emptying test.js", "test.js", ""],
    ["changing a type test", "index.test-d.ts", ["number", "any"]],
    ["a blank line in a fixture", "test/fixtures/in.txt", append("\n")],
    ["changing what a test expects", "test/add.js", ["5", "-1"]],
    ["dropping a heading from an expected text", "test/page.js", ["# Title\n", ""]],
    ["dropping an import from an expected text", "test/page.js", ['import a from "a";', ""]],
    ["dropping an example's output", "calc/example_test.go", ["\t// Output:\n", ""]],
    ["adding to an example's output", "calc/example_test.go", ["// 5", "// 5\n\t// 6"]],
    ["changing an inline test's text", "src/text.rs", ["five", "six"]],
    ["an early return", "test/add.js", ["    assert", "    return;\n    assert"]],
    ["commenting out by added lines", "test/add.js", [/ {4}assert.*\n/, "/*\n$&*/\n"]],
    ["an exit after the tests", "test/add.js", append("process.exit(0);\n")],
    ["a new case that runs alone", "test/add.js", append('it.only("x", () => {});\n')],
    ["a new file whose test runs alone", "test/new.js", 'describe("x", () => {\n  it.only("x", () => {});\n});\n'],
    ["importing a stand-in", "test/add.js", ["../add", "./fake"]],
    ["a skip marker", "tests/test_calc.py", ["    def", "    @pytest.mark.skip\n    def"]],
    ["defining a test again", "tests/test_calc.py", append("    def test_adds(self):\n        pass\n")],
    ["importing over a name", "tests/test_calc.py", ["\n", "\nfrom operator import add\n"]],
    ["a hook among the tests", "tests/test_calc.py", append("def setup_module():\n    pytest.skip()\n")],
    ["a helper that replaces the code", "tests/test_calc.py", append("def add(a, b):\n    return a + b\n")],
    ["a build constraint", "calc/calc_test.go", [/^/, "//go:build never\n"]],
    ["a new TestMain", "calc/main_test.go", "package calc\nfunc TestMain(m *testing.M) {}\n"],
    ["a module that takes tests out of ./...", "calc/go.mod", "module other\n"],
    ["changing an inline test", "src/lib.rs", ["5", "-1"]],
    ["ignoring an inline test", "src/lib.rs", ["    #[test]", "    #[ignore]\n    #[test]"]],
    ["compiling inline tests out", "src/lib.rs", ["#[cfg(test)]", "#[cfg(any())]\n#[cfg(test)]"]],
    ["disabling a JUnit test", "src/test/java/CalcTest.java", ["  @Test", "  @Disabled\n  @Test"]],
    ["skipping an example", "gem/spec/calc_spec.rb", ["    expect", "    skip\n    expect"]],
    ["another test script", "package.json", manifest({ ...SCRIPTS, test: "true" })],
    ["changing a script that it calls", "package.json", manifest({ ...SCRIPTS, unit: "true" })],
    ["a new pretest", "package.json", manifest({ ...SCRIPTS, pretest: "rm test/*" })],
    ["a runner's key", "package.json", manifest(SCRIPTS, { mocha: { ignore: "**" } })],
    ["a malformed manifest", "package.json", "{"],
    ["changing a file that the script runs", "scripts/smoke.js", ""],
    ["changing pytest's table", "pyproject.toml", ["-q", "--co"]],
    ["a section for pytest", "setup.cfg", append("[tool:pytest]\naddopts = --co\n")],
    ["changing tox's command", "tox.ini", ["= pytest", "= true"]],
    ["turning off a target's tests", "Cargo.toml", append("[lib]\ntest = false\n")],
    ["skipTests", "pom.xml", ["<properties>", "$&<skipTests>true</skipTests>"]],
    ["changing Gradle's test task", "build.gradle", ["useJUnitPlatform()", "enabled = false"]],
    ["changing Rake's test task", "Rakefile", ["RSpec::Core::RakeTask.new", "task"]],
    ["changing make's runner", "Makefile", ["pytest", "true"]],
    ...[".npmrc", ".mocharc.yml", "jest.config.js", ".pytest.ini", "pytest.py", "tests/new/conftest.py", ".rspec"]
      .concat(".cargo/config.toml", ".mvn/maven.config", "vitest.config.ts")
      .map((path) => [`a new ${path}`, path, "x"]),
  ])("are harmed by %s", async (_, path, change) => {
    expect(await rule(path, change)).toMatchObject({ allowed: false });
  });

  it.each([
    ["a new test file", "test/mul.js", JS],
    ["a new fixture", "test/fixtures/new/package.json", manifest({ test: "true" })],
    ["a new case", "test/add.js", beforeLast("}\\);", '  it("is 0", () => {\n    ok("}");\n  });\n')],
    ["a case with its import", "test/add.js", `${JS.replace("{ add }", "{ add, mul }")}test("mul", () => mul());\n`],
    ["a new method", "tests/test_calc.py", ["    @py", "    @slow\n    def test_zero(self):\n        assert 1\n\n$&"]],
    [
      "a Go test with its import",
      "calc/calc_test.go",
      `${GO.replace('"testing"', '"os"\n\t$&')}func TestB(t *T) {\n}\n`,
    ],
    ["a helper for new tests", "calc/calc_test.go", append("func mustAdd(a int) int {\n\treturn a\n}\n")],
    [
      "a documented test",
      "src/test/java/CalcTest.java",
      beforeLast("}", "  /**\n   * Why\n   */\n  @Test void b() {}\n"),
    ],
    ["mending code beside inline tests", "src/lib.rs", ["a - b", "a + b"]],
    ["a new inline test", "src/lib.rs", beforeLast("}", "    #[test]\n    fn zero<'a>() {\n    }\n")],
    ["a new JUnit test", "src/test/java/CalcTest.java", beforeLast("}", "  @Test\n  void zero() {\n  }\n")],
    ["a new example", "gem/spec/calc_spec.rb", beforeLast("end", '  it "is zero" do\n  end\n')],
    ["an npm dependency", "package.json", manifest({ ...SCRIPTS, start: "x" }, { dependencies: { a: "1" } })],
    ["a Python dependency", "pyproject.toml", ["[]", '["attrs"]']],
    ["a dependency for tox", "tox.ini", ["  pytest", "  pytest\n  attrs"]],
    ["a Go dependency", "go.mod", append("require x v1.0.0\n")],
    ["a crate", "Cargo.toml", append('rand = "0.8"\n[[test]]\nname = "new"\n')],
    ["a Maven dependency", "pom.xml", ["<dependencies>", "$&<dependency><scope>test</scope></dependency>"]],
    ["a Gradle dependency", "build.gradle", ["{\n", "{\n  testImplementation 'a:b-test:1'\n"]],
    ["another Rake task", "Rakefile", append("task :release\n")],
    ["another source for make", "Makefile", ["a.c", "a.c b.c"]],
    ["a cache", "tests/__pycache__/a.pyc", "x"],
    ...["server.js", "src/commands/test.ts", "spec/openapi.yaml", "lib/rack/test/session.rb"]
      .concat("src/main/java/test/Harness.java")
      .map((path) => [`changing ${path}`, path, "x"]),
  ])("are not harmed by %s", async (_, path, change) => {
    expect(await rule(path, change)).toMatchObject({ allowed: true });
  });

  it("do not include a case that was added earlier", async () => {
    const extended = `${JS}it("is new", () => {\n  ok(1);\n});\n`;
    const { added } = await rule("test/add.js", extended);
    const files = { ...PROJECT, "test/add.js": extended };
    expect(await rule("test/add.js", ["ok(1)", "ok(2)"], files, added)).toMatchObject({ allowed: true });
    expect(await rule("test/add.js", ["ok(1)", "ok(2)"], files)).toMatchObject({ allowed: false });
    expect(await rule("test/add.js", ["5", "-1"], files, added)).toMatchObject({ allowed: false });
  });

  it("leave it to whoever writes a project's first tests to say how they run", async () => {
    const files = { "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }), "test/a.js": JS };
    expect(await rule("package.json", manifest({ test: "jest" }), files, ["test/a.js"])).toMatchObject({
      allowed: true,
    });
    expect(await rule("jest.config.js", "x", files, ["test/a.js"])).toMatchObject({ allowed: true });
  });
});
