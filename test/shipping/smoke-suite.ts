// One use of each part that a platform or a way of installing could break: the programs, workers and files that travel
// with us. It needs no npm package, so a release binary can run it on itself.

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { call, header, until, type Workspace } from "../support/workspace.ts";

export function smokeSuite(workspace: () => Workspace): void {
  test("it knows its version", async () => {
    using w = workspace();
    expect(await w.run(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
  });

  test("it reads a file by the system's spelling, edits it by ours, and runs a command", async () => {
    using w = workspace();
    w.write("src/a.ts", "function answer() {\r\n  return 41;\r\n}\r\nanswer();\r\n");
    const nowhere = process.platform === "win32" ? "nul" : "/dev/null";
    const outcome = await w.run(
      ["-p", "go"],
      [
        call("read", { path: join("src", "a.ts") }),
        ({ result }) => {
          const tagged = header(result).replace(/.*#/, "[src/a.ts#");
          return call("edit", { input: `${tagged}\nreplace block 1:\n+const answer = () => 42;` });
        },
        call("bash", { command: `cat src/a.ts 2>${nowhere}` }),
        ({ result }) => ({ text: result.split(";")[0] }),
      ],
    );
    expect(outcome).toMatchObject({ code: 0, stdout: "const answer = () => 42\n", stderr: "" });
    expect(w.text("src/a.ts")).toBe("const answer = () => 42;\r\nanswer();\r\n");
    expect(readdirSync(w.project)).toEqual(["src"]);
  });

  test("it searches with its own ripgrep", async () => {
    using w = workspace();
    w.write("notes/todo.txt", "hay\nneedle\n");
    expect(await w.tool("search", { pattern: "ne+dle" })).toContain("2:needle");
  });

  test("it continues a session", async () => {
    using w = workspace();
    await w.run(["-p", "first"]);
    await w.run(["-c", "-p", "second"]);
    expect(w.model.last.messages.map(({ text }) => text)).toEqual(["first", "done", "second"]);
  });

  test("it loads a TypeScript extension, with our modules", async () => {
    using w = workspace();
    w.config(
      "extensions/greet.ts",
      `import { defineTool } from "atomic-agent";
       import { Type } from "typebox";
       export default (pi: any) => pi.registerTool(defineTool({
         name: "greet", label: "Greet", description: "Greets", parameters: Type.Object({ who: Type.String() }),
         execute: async (_id, { who }) => ({ content: [{ type: "text", text: "hello " + who }] }),
       }));`,
    );
    expect(await w.tool("greet", { who: "you" })).toBe("hello you");
  });

  test("it has its manual", async () => {
    using w = workspace();
    expect(await w.tool("read", { path: "atomic://docs/tools.md" })).toContain("# Built-in tools");
  });

  test("it starts a worker", async () => {
    using w = workspace();
    await w.run(["--tools", "codemode", "-p", "go"], [call("codemode", { code: "return 6 * 7 + '!'" })]);
    expect(w.model.last.result).toContain("42!");
  });

  test("it starts itself, to query a database", async () => {
    using w = workspace();
    const database = new Database(w.write("a.db", ""));
    database.run("CREATE TABLE t (n); INSERT INTO t VALUES (7)");
    database.close();
    expect(await w.tool("read", { path: "a.db?q=SELECT n FROM t" })).toContain('{"n":7}');
  });

  test("it draws an answer in a terminal", async () => {
    using w = workspace();
    w.model.play([{ text: "drawn-answer" }]);
    let output = "";
    const data = (_terminal, bytes) => {
      output += Buffer.from(bytes).toString();
    };
    const child = Bun.spawn([...w.agent, "go"], { cwd: w.project, env: w.env, terminal: { cols: 80, rows: 24, data } });
    w.onDispose(() => child.kill());
    await until("the answer", () => output.includes("drawn-answer"));
    child.terminal!.write("\x04");
    expect(await child.exited).toBe(0);
  });
}
