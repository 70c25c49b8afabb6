import { expect, test } from "bun:test";
import { call, Workspace } from "../support/workspace.ts";

test("wrapShell covers the model's commands, its children's and --verify", async () => {
  using w = new Workspace();
  const extension = w.write(
    "../wrap.ts",
    `export default (pi) => pi.wrapShell((shell, id) => ({
      exec: (command, cwd, options) => shell.exec("BY=" + (id ? "tool" : "user") + "; " + command, cwd, options),
    }));`,
  );
  await w.run(["-e", extension, "--verify", "echo $BY >> log", "-p", "go"], ({ messages }) => {
    if (messages.length > 1) return { text: "done" };
    const own = { name: "bash", args: { command: "echo $BY >> log" } };
    const child = { name: "subagent", args: { agent: "worker", task: "work", context: "fresh" } };
    return { calls: messages[0]?.text === "go" ? [own, child] : [own] };
  });
  expect([...new Set(w.text("log").split("\n"))].sort()).toEqual(["", "tool", "user"]);
  expect(w.text("log").match(/tool/g)).toHaveLength(2);
});

test("hidePaths keeps a file out of every walk and listing", async () => {
  using w = new Workspace();
  const extension = w.write("../hide.ts", 'export default (pi) => pi.hidePaths((path) => path.includes("salaries"));');
  w.write("src/salaries.txt", "WORD\n");
  w.write("src/open.txt", "WORD\n");
  await w.run(
    ["-e", extension, "--tools", "read,edit,search,find,grep,ls", "-p", "go"],
    [
      call("search", { pattern: "WORD" }),
      call("grep", { pattern: "WORD" }),
      call("find", { paths: ["**/*.txt"] }),
      call("ls", { path: "src" }),
      call("read", { path: "." }),
      call("edit", { input: "replace all /WORD/ in src:\n+NEW" }),
      call("read", { path: "src/salarie.txt" }),
    ],
  );
  expect(w.model.last.raw).not.toContain("salaries");
  expect(w.model.last.messages.filter(({ role, text }) => role === "tool" && text.includes("open.txt"))).toHaveLength(
    6,
  );
  expect([w.text("src/salaries.txt"), w.text("src/open.txt")]).toEqual(["WORD\n", "NEW\n"]);
});
