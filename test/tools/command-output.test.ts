import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { foldOutput, isRunner } from "../../src/tools/shell/fold-output.ts";
import { Toolbox } from "./toolbox.ts";

/** Recorded from each program, with its folders renamed. */
const recorded = (name: string) =>
  readFileSync(join(import.meta.dir, "../fixtures/command-output", `${name}.txt`), "utf8");
const FAILURE = ["ITEM_2_BROKE", "printed by the code"];

test.each([
  ["bun", /\(pass\)|b\.test\.js/, [...FAILURE, "(fail) cart > adds item 2", "(skip)", " 7 pass", "b/a.test.js:\n"]],
  ["node-spec", /✔|node:internal/, [...FAILURE, "a.test.js:2:130", "# SKIP", "ℹ pass 7"]],
  ["node-tap", /adds item [013]|rounds|node:internal/, [...FAILURE, "not ok 3", "# SKIP", "# pass 5"]],
  ["jest", /✓ (adds|rounds)/, ["ITEM_2_BROKE", "    ✓ printed by the code", "✕ adds item 2", "7 passed"]],
  ["vitest", /✓ v\//, [...FAILURE, "7 passed"]],
  ["vitest-q", /✓ v\//, [...FAILURE, "7 passed"]],
  ["mocha", /✔/, [...FAILURE, "7 passing"]],
  ["pytest", /PASSED/, ["ITEM_2_BROKE", "test_2 FAILED", "SKIPPED", "5 passed"]],
  ["pytest-q", /test_b\.py/, ["ITEM_2_BROKE", "..F.s", "5 passed"]],
  ["unittest", /test_[03]|Adds an item/, [...FAILURE, "... FAIL", "Ran 5 tests"]],
  ["go", /=== RUN|--- PASS|no test files/, [...FAILURE, "--- FAIL: TestBreaks", "ok  \tcart/tax"]],
  ["cargo", /Compiling|\.\.\. ok/, [...FAILURE, "2 passed; 1 failed"]],
  ["cmake", /Building|Start 1|Passed/, ["100% tests passed"]],
  ["pip", /Processing/, ["Successfully installed"]],
  ["prettier", /unchanged/, []],
])("the output of %s loses %p and keeps the rest", (name, noise, kept) => {
  expect(recorded(name)).toMatch(noise);
  const folded = foldOutput(recorded(name));
  expect(folded).not.toMatch(noise);
  for (const text of kept) expect(folded).toContain(text);
});

test("ticks from other programs and lines of a diff stay, and repeats are counted", () => {
  for (const text of ["  ✓ migrated 3 rows\n", "diff --git a/x b/x\n   ✔ one (1ms)\n  2 passing\n"])
    expect(foldOutput(text)).toBe(text);
  expect(foldOutput(`${"warning: old\n".repeat(5)}end\n`)).toBe("warning: old\n[4 more of the same line]\nend\n");
});

test.each([
  ["cd app && CI=1 npm test 2>&1 | tail -50", true],
  ["python -m pytest -v && git diff", true],
  ["./scripts/run_tests.sh", true],
  ["cat > a.test.js <<'EOF'\nx\nEOF\nnode --test", true],
  ["sed -i s/a/b/ a.go && go test ./...", true],
  ["cat test.log", false],
  ["cd build; tail -n 500 test.log", false],
  ["npm test | grep adds", false],
  ["npm test && git grep old && grep -rn old src", true],
  ["node latest.js", false],
])("%j is folded: %p", (command, folds) => {
  expect(isRunner(command)).toBe(folds);
});

test("a test run keeps its failure and names a file with the whole, while cat of the same text is whole", async () => {
  using box = new Toolbox({
    "a.test.js": `const { test } = require("node:test"), assert = require("assert");
      for (let n = 0; n < 400; n++) test("parses case " + n, () => assert.ok(n !== 200, "CASE_200_BROKE"));`,
  });
  const { text, details } = await box.call("bash", { command: "node --test --test-reporter=spec a.test.js" });
  expect(text).toMatch(/CASE_200_BROKE.*pass 399.*Folded \d+ lines.*Full output: .*exited with code 1$/s);
  expect(text.length).toBeLessThan(2_000);
  const whole = await box.call("bash", { command: `cat ${details.fullOutputPath}` });
  expect(whole.text.match(/parses case/g)!.length).toBeGreaterThan(399);
});

test("a failure in the middle of a long run is kept, and a short run or a program's call is whole", async () => {
  using box = new Toolbox({
    "noisy-test.sh": "seq 30000; echo '--- FAIL: TestMiddle'; seq 30000",
    "test.sh": "seq -f '(pass) case %g' $1; echo end",
  });
  expect((await box.call("bash", { command: "sh noisy-test.sh" })).text).toContain("--- FAIL: TestMiddle");
  expect((await box.call("bash", { command: "sh test.sh 30000" })).text).toStartWith("end\n\n[Folded 30000 lines");
  expect((await box.call("bash", { command: "sh test.sh 5" })).text).toContain("case 5");
  expect((await box.call("bash", { command: "sh test.sh 500" }, { isForProgram: true })).text).toContain("case 250");
});
