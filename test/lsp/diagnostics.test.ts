import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { call, until } from "../support/workspace.ts";
import { bash, lsp, newErrors, project, replace, reply, results, SHOP, shop, write } from "./support.ts";

const ADD_TAX = replace("price.ts", "n: number", "n: number, tax: number");

test("an edit's new errors are listed once, in other files too, with a tag that edit takes", async () => {
  using w = shop();
  const [broken, unrelated, mended] = await results(w, [
    reply(ADD_TAX),
    reply(replace("price.ts", "export function", "// Moves the old error.\nexport function")),
    ({ raw }) =>
      call("edit", { input: `${raw.match(/\[cart\.ts#\w+\]/)}\nreplace 2..2:\n+export const sum = total(2, 0);` }),
  ]);
  expect(newErrors(broken)).toBe(
    "[cart.ts#TAG]\n2:export const sum = total(2); // the total\n  ^ Expected 2 arguments, but got 1.",
  );
  expect([unrelated, mended].map(newErrors)).toEqual(["", ""]);
  expect(w.text("cart.ts")).toContain("total(2, 0)");
});

test("what a later call of the same reply mends is not reported, be it an edit or a command", async () => {
  using w = shop();
  const all = await results(w, [
    reply(ADD_TAX, replace("cart.ts", "(2)", "(2, 0)")),
    reply(replace("price.ts", "total", "amount"), bash("sed -i.old s/total/amount/g cart.ts")),
  ]);
  expect(all.map(newErrors)).toEqual(["", "", "", ""]);
});

test("a second error like an old one is new, and a use through an index is found", async () => {
  using w = shop({ "index.ts": 'export * from "./price";\n', "cart.ts": 'import { total } from ".";\ntotal(2);\n' });
  const [twin, far] = await results(w, [
    reply(replace("price.ts", "export const old", "export const young: string = 2;\nexport const old")),
    reply(ADD_TAX),
  ]);
  expect(newErrors(twin)).toMatch(/^\[price.ts#TAG\]\n4:export const young.*\n.*not assignable.*$/);
  expect(newErrors(far)).toContain("2:total(2);");
});

test("files that commands make and change are kept in step", async () => {
  using w = shop();
  const all = await results(w, [
    reply(write("a.ts", "export {};\n")),
    reply(bash("echo 'export const rate = 1;' > tax.ts; echo 'export const more = 1;' >> price.ts")),
    reply(
      write("b.ts", 'import { rate } from "./tax";\nimport { more } from "./price";\nconst s: string = rate + more;\n'),
    ),
  ]);
  expect(newErrors(all[2])).toMatch(/^\[b.ts#TAG\]\n3:.*\n.*not assignable.*$/);
});

test("a deleted file's users are checked, and a file outside tsconfig.json is not", async () => {
  using w = shop();
  const [loose, deleted] = await results(w, [
    reply(write("scripts/x.ts", "const n: string = process.pid;\n")),
    call("apply_patch", { input: "*** Begin Patch\n*** Delete File: price.ts\n*** End Patch" }),
  ]);
  expect(newErrors(loose)).toBe("");
  expect(newErrors(deleted)).toContain("Cannot find module './price'");
});

test.each([
  ["a BOM and CRLF", Buffer.from(`\ufeff${SHOP["price.ts"].replaceAll("\n", "\r\n")}`)],
  ["Latin-1", Buffer.from(`// caf\xe9\n${SHOP["price.ts"]}`, "latin1")],
  ["UTF-16", Buffer.from(`\ufeff${SHOP["price.ts"]}`, "utf16le")],
])("a file in %s gets no false error", async (_, bytes) => {
  using w = shop();
  w.write("price.ts", bytes);
  const [result] = await results(w, [reply(replace("price.ts", "return n;", "return n + 1;"))]);
  expect(result).toContain("written");
  expect(newErrors(result)).toBe("");
});

test("new errors hold back an answer that was sent ahead", async () => {
  using w = shop();
  const script = [reply(ADD_TAX, { name: "bash", args: { command: "true", answer: "ALL GOOD" } })];
  expect((await w.run(["--approve", "-p", "go"], script)).stdout).toBe("done\n");
});

test("an untrusted project's server is not started, and doctor says why", async () => {
  using w = project({ "tsconfig.json": "{}", "node_modules/typescript/package.json": '{"version":"7.1.0"}' });
  chmodSync(w.write("node_modules/.bin/tsc", `#!/bin/sh\ntouch ${w.project}/ran\n`), 0o755);
  await w.run(["-p", "go"], [reply(write("a.ts", "export {};\n"))]);
  expect(w.model.last.raw).not.toContain("newName?");
  expect((await w.run(["doctor"])).stdout).toContain("typescript: installed, but this project is not trusted");
  expect((await w.run(["doctor", "--approve"])).stdout).toContain(`typescript: ${w.project}/node_modules/.bin/tsc`);
  expect(existsSync(join(w.project, "ran"))).toBe(false);
  await results(w, [reply(write("b.ts", "export {};\n"))]);
  expect(existsSync(join(w.project, "ran"))).toBe(true);
});

function withFake(fault: string, settings = {}) {
  const commands = [[process.execPath, join(import.meta.dir, "fake-server.ts"), fault, "pids"]];
  const w = project(
    { pids: "", "a.x": "BAD old\n" },
    { servers: { x: { commands, languages: { ".x": "x" } } }, ...settings },
  );
  return Object.assign(w, { pids: () => w.text("pids").split("\n").filter(Boolean).map(Number) });
}

const isAlive = (pid: number) => /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`]).stdout.toString());

test("a server of the user's that only publishes is heard, and dies with atomic", async () => {
  using w = withFake("none");
  const [result] = await results(w, [reply(replace("a.x", "old\n", "old\nBAD new\n"))]);
  expect(newErrors(result)).toBe("[a.x#TAG]\n2:BAD new\n  ^ no BAD new");
  await until("the server's end", () => !isAlive(w.pids()[0]!));
});

test("a subagent hears of its errors from its parent's server", async () => {
  using w = withFake("none");
  const child = { name: "subagent", args: { agent: "worker", task: "CHILD_TASK", context: "fresh" } };
  const parent = [reply(write("b.x", "fine\n")), reply(child)];
  const own = [reply(write("c.x", "BAD child\n"))];
  await results(
    w,
    ({ messages }) => (messages[0]!.text.includes("CHILD_TASK") ? own : parent).shift() ?? { text: "ok" },
  );
  expect(w.model.requests.map(({ result }) => result).join()).toContain("no BAD child");
  expect(w.pids().length).toBe(1);
});

test("no server starts until its language is used, or in a sandbox", async () => {
  using w = withFake("none");
  await results(w, [reply(write("notes.txt", "BAD\n"))]);
  const sandbox = w.write(
    "../s.ts",
    'export default (pi) => pi.events.on("sandbox:query", (q) => { q.isSandboxed = true; })',
  );
  await results(w, [reply(write("b.x", "BAD\n"))], ["-e", sandbox]);
  expect([w.text("b.x"), w.pids()]).toEqual(["BAD\n", []]);
});

test("a slow server holds up no edit, and its errors come with a later result", async () => {
  using w = withFake("slow", { waitMs: 200 });
  const all = await results(w, ({ index, result }) => {
    if (index === 0) return reply(write("b.x", "BAD one\nBAD two\n"));
    return newErrors(result) ? { text: "done" } : reply(bash(`echo BAD two > b.x; touch go; sleep 0.2; echo ${index}`));
  });
  expect(newErrors(all[0])).toBe("");
  expect(newErrors(all.at(-1))).toBe("[b.x#TAG]\n1:BAD two\n  ^ no BAD two");
});

test.each(["crash", "flood"])("a server that will %s fails no edit, and is given up", async (fault) => {
  using w = withFake(fault);
  const writes = [1, 2, 3, 4].map((n) => reply(write(`${n}.x`, "BAD\n")));
  const all = await results(w, [...writes, reply(lsp({ action: "diagnostics", path: "a.x" }))]);
  expect(all.map(newErrors).join("")).toBe("");
  expect(all.at(-1)).toContain("The x server keeps failing");
  expect([w.text("4.x"), w.pids().length]).toEqual(["BAD\n", 3]);
});

test("the project's formatter runs after the reply, and the new tag can be edited", async () => {
  using w = shop({ "biome.json": "{}" }, { format: true, diagnostics: false });
  const [formatted, edited] = await results(w, [
    reply(write("a.ts", "export const a   = 1\n")),
    ({ result }) => call("edit", { input: `${result.match(/\[a\.ts#\w+\]/g)!.at(-1)}\nreplace 1..1:\n+const = (` }),
  ]);
  expect(formatted).toEndWith("Formatted with biome:\n[a.ts#TAG]\n1:export const a = 1;");
  expect(edited).not.toContain("Formatted");
  expect(w.text("a.ts")).toBe("const = (\n");
});
