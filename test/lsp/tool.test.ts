import { expect, test } from "bun:test";
import { call } from "../support/workspace.ts";
import { lsp, newErrors, reply, results, SHOP, shop } from "./support.ts";

const RENAME = lsp({ action: "rename", path: "price.ts", symbol: "total", newName: "amount" });

test("definition, references, hover and diagnostics answer with tagged lines", async () => {
  using w = shop();
  const actions = ["definition", "references", "hover"].map((action) =>
    lsp({ action, path: "cart.ts", symbol: "total" }),
  );
  expect(await results(w, [reply(...actions, lsp({ action: "diagnostics", path: "price.ts" }))])).toEqual([
    "[price.ts#TAG]\n1:export function total(n: number) {",
    `3 references:
[cart.ts#TAG]
1:import { total } from "./price";
2:export const sum = total(2); // the total
[price.ts#TAG]
1:export function total(n: number) {`,
    expect.stringContaining("total(n: number): number"),
    "[price.ts#TAG]\n4:export const old: string = 1;\n  ^ Type 'number' is not assignable to type 'string'.",
  ]);
  const tag = w.model.last.raw.match(/\[cart\.ts#\w+\]/);
  await results(w, [call("edit", { input: `${tag}\ndelete 2..2` })], ["-c"]);
  expect(w.text("cart.ts")).toBe('import { total } from "./price";\n');
});

test("a rename changes every use and no comment, keeps a BOM and CRLF, and can be undone", async () => {
  const odd = '\ufeffimport { total } from "./price";\r\nexport const o = ["😀", { total }];\r\n';
  using w = shop({ "odd.ts": odd });
  const [result] = await results(w, [
    reply(lsp({ action: "rename", path: "cart.ts", symbol: "total", newName: "amount" })),
  ]);
  expect(w.text("cart.ts")).toBe('import { amount } from "./price";\nexport const sum = amount(2); // the total\n');
  expect(w.text("odd.ts")).toBe(
    '\ufeffimport { amount } from "./price";\r\nexport const o = ["😀", { total: amount }];\r\n',
  );
  expect(w.text("price.ts")).toContain("function amount");
  expect(newErrors(result)).toBe("");
  await w.run(["--approve", "-c", "-p", "/undo"]);
  expect([w.text("odd.ts"), w.text("price.ts")]).toEqual([odd, SHOP["price.ts"]]);
});

test("a rename changes nothing if a guard keeps one file, if one is not UTF-8, or if edit is off", async () => {
  using w = shop();
  const guard = w.write(
    "../g.ts",
    'export default (pi) => pi.on("tool_call", (e) => ({ block: e.input.path === "cart.ts", reason: "KEPT" }))',
  );
  const [guarded, hidden] = await results(
    w,
    [reply(RENAME, lsp({ action: "references", path: "price.ts", symbol: "total" }))],
    ["-e", guard],
  );
  expect(guarded).toBe("Nothing was changed. KEPT");
  expect(hidden).not.toContain("cart");
  expect(await results(w, [reply(RENAME)], ["--tools", "read,lsp"])).toEqual(["This session may not change files."]);
  w.write("cart.ts", Buffer.from(`${SHOP["cart.ts"]}// caf\xe9\n`, "latin1"));
  expect((await results(w, [reply(RENAME)]))[0]).toContain("cart.ts is not a plain UTF-8 file");
  expect(w.text("price.ts")).toBe(SHOP["price.ts"]);
});

test("in plan mode the tool answers, but does not rename", async () => {
  using w = shop({ ".atomic/settings.json": '{"permissions":{"mode":"plan"}}' });
  await w.run(
    ["--approve", "-p", "go"],
    [reply(lsp({ action: "references", path: "cart.ts", symbol: "total" }), RENAME)],
  );
  expect(w.model.last.raw).toContain("3 references");
  expect(w.text("price.ts")).toBe(SHOP["price.ts"]);
});

test("a name with two meanings is not guessed, and each mistake says how to succeed", async () => {
  using w = shop({ "two.ts": "export class A {\n  size = 1;\n}\nexport class B {\n  size = 2;\n}\n", "a.md": "" });
  const ask = (args: object) => lsp({ action: "definition", path: "two.ts", symbol: "size", ...args });
  const asked = [
    {},
    { symbol: "B.size" },
    { line: 2 },
    { line: 3 },
    { symbol: "x" },
    { path: "a.md" },
    { path: "no.ts" },
  ];
  expect(await results(w, [reply(...asked.map(ask), ask({ action: "rename", newName: "a b" }))])).toEqual([
    expect.stringContaining("different things, at lines 2, 5"),
    "[two.ts#TAG]\n5:  size = 2;",
    "[two.ts#TAG]\n2:  size = 1;",
    "size is not on line 3, but on 2, 5.",
    expect.stringContaining("No symbol x"),
    expect.stringContaining("Use search and edit"),
    expect.stringContaining("no.ts is missing"),
    expect.stringContaining("one identifier"),
  ]);
});

test("an error on a long line of a denied file is counted, and not quoted", async () => {
  using w = shop({
    ".atomic/settings.json": '{"permissions":{"deny":["Read(plan.ts)"]}}',
    "limit.ts": 'export const limit: string = "";\n',
    "plan.ts": `import { limit } from "./limit";\nexport const a: string = limit; // ${"x".repeat(400)}\n`,
  });
  const change = { name: "write", args: { path: "limit.ts", content: "export const limit = 1;\n" } };
  const all = await results(w, [reply({ name: "read", args: { path: "limit.ts" } }), reply(change)]);
  expect(all.at(-1)).toEndWith("New errors:\n1 in a file that may not be read");
});
