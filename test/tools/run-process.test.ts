import { expect, test } from "bun:test";
import { runProcess } from "../../src/platform/run-process.ts";

const sh = (script: string, options = {}) => runProcess(["sh", "-c", script], options);

test("a program gets its input and environment, and all of its output is kept", async () => {
  const input = "x".repeat(3_000_000);
  const result = await sh('cat; printf "$WORD" >&2; exit 3', { input, env: { WORD: "pears" } });
  expect(result).toMatchObject({ code: 3, stdout: input, stderr: "pears", killed: undefined });
});

test("a timeout, an abort and too much output each kill it, and say which it was", async () => {
  const results = await Promise.all([
    sh("sleep 60; sleep 60", { timeoutMs: 20 }),
    sh("sleep 60; sleep 60", { signal: AbortSignal.timeout(20) }),
    sh("yes", { maxBytes: 1_000 }),
  ]);
  expect(results.map(({ killed }) => killed)).toEqual(["timeout", "aborted", "overflow"]);
});

test("a child that is left behind does not hold up the result", async () => {
  const { stdout } = await sh("sleep 60 & echo $!");
  expect(process.kill(Number(stdout))).toBe(true);
});
