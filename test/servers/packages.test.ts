// Needs the installs that scripts/release/prepare-trials.sh makes, in the folder that PACKAGE_TRIALS names.

import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { ROOT } from "../../scripts/build/root.ts";
import { smokeSuite } from "../shipping/smoke-suite.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const trials = process.env.PACKAGE_TRIALS!;

describe.each([
  ["a tarball, by npm", "tarball"],
  ["a git URL, by npm without install scripts", "git"],
  ["a tarball, by Bun", "bun"],
])("installed from %s", (_, prefix) => {
  const launcher = join(trials, prefix, "bin/atomic");

  describe("from source", () => smokeSuite(() => new Workspace({ agent: ["env", "ATOMIC_FROM_SOURCE=1", launcher] })));

  test("the first run compiles the binary, which later runs start", async () => {
    using w = new Workspace({ agent: [launcher] });
    const binary = join(realpathSync(launcher), "../../dist/atomic");
    expect((await w.run(["--version"])).code).toBe(0);
    await until("the binary", () => existsSync(binary), 120_000);
    const probe = w.write("probe.ts", "export default () => console.error(process.execPath)");
    expect((await w.run(["-e", probe, "-p", "go"])).stderr).toBe(`${binary}\n`);
    expect((await w.run(["update", "--self"])).stderr).toContain("Update that with npm");
  });

  describe("compiled", () => smokeSuite(() => new Workspace({ agent: [launcher] })));
});

describe("in another Bun project", () => {
  const project = join(trials, "project");
  cpSync(join(ROOT, "examples"), project, { recursive: true, filter: (path) => !path.endsWith("demo") });

  test("the SDK runs", async () => {
    using w = new Workspace({ agent: [process.execPath, join(project, "sdk/ask.ts")] });
    w.write("notes.txt", "needle");
    const outcome = await w.run([], [call("search", { pattern: "needle" }), ({ result }) => ({ text: result })]);
    expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining("1:needle"), stderr: "" });
  });

  test("the examples and every entry point type-check, and a wrong call does not", async () => {
    const { exports } = await Bun.file(join(ROOT, "package.json")).json();
    const entries = Object.keys(exports).filter((entry) => !/\*|\.json$/.test(entry));
    writeFileSync(
      join(project, "entries.ts"),
      entries.map((entry) => `import "${join("atomic-agent", entry)}";\n`).join(""),
    );
    writeFileSync(
      join(project, "wrong.ts"),
      'import { createAgentSession } from "atomic-agent";\nawait (await createAgentSession()).session.prompt(7);\n',
    );
    const report = await $`${ROOT}/node_modules/.bin/tsc --pretty false`.cwd(project).nothrow().text();
    expect(report.trim().split("\n")).toEqual([expect.stringMatching(/^wrong\.ts\(2,\d+\): error TS2345/)]);
  });

  test("the RPC client runs on Node", async () => {
    const program = 'import { RpcClient } from "atomic-agent/rpc-client"; console.log(typeof RpcClient)';
    expect(await $`node --input-type=module --eval ${program}`.cwd(project).text()).toBe("function\n");
  });
});
