import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { cellsToLines, linesToCells } from "../../src/tools/notebook/cell-text.ts";
import { headerIn, Toolbox } from "./toolbox.ts";

const CELLS = [
  { cell_type: "markdown", id: "m", metadata: {}, source: ["# Title"] },
  {
    cell_type: "code",
    execution_count: 4,
    id: "c",
    metadata: { scale: "FLOAT" },
    outputs: [{ text: ["kept"] }],
    source: ["x = 1\n", "# %% [code]"],
  },
];
/** As Jupyter writes it, with a number that JSON.stringify would spell otherwise. */
const NOTEBOOK = `${JSON.stringify({ cells: CELLS, metadata: { kernel: "FLOAT" }, nbformat: 4, nbformat_minor: 5 }, null, 1).replaceAll('"FLOAT"', "1.0")}\n`;

test("a notebook reads and searches as its cells", async () => {
  using box = new Toolbox({ "a.ipynb": NOTEBOOK });
  expect(await box.read("a.ipynb")).toEndWith(
    "]\n1:# %% [markdown] cell:0\n2:# Title\n3:# %% [code] cell:1\n4:x = 1\n5:# %%% [code]",
  );
  expect((await box.call("search", { pattern: "^x = 1$" })).text).toContain("*4:x = 1");
  expect(`${await box.read("a.ipynb:raw")}\n`).toBe(NOTEBOOK);
});

test.each([NOTEBOOK, NOTEBOOK.replaceAll("\n", "\r\n"), NOTEBOOK.replace(/\n */g, "")])(
  "an edit of one cell changes no other byte (%#)",
  async (stored) => {
    using box = new Toolbox({ "a.ipynb": stored });
    await box.edit("a.ipynb", "replace 4:\n+x = 2");
    expect(box.text("a.ipynb")).toBe(stored.replace("x = 1", "x = 2"));
  },
);

test("cells can be added, copied, retyped and removed, and the new tag follows the new numbers", async () => {
  using box = new Toolbox({ "a.ipynb": NOTEBOOK });
  const { text } = await box.edit(
    "a.ipynb",
    "replace 1:\n+# %% [code]\n+new()\n+# %% [code] cell:0\ninsert tail:\n+# %% [code] cell:1\n+copy()",
  );
  expect(JSON.parse(box.text("a.ipynb")).cells).toMatchObject([
    { source: ["new()"], outputs: [], id: expect.any(String) },
    { cell_type: "code", id: "m", outputs: [], execution_count: null },
    { id: "c", outputs: [{ text: ["kept"] }] },
    { source: ["copy()"], outputs: [] },
  ]);
  await box.script(headerIn(text), "delete 1..4\ndelete 8..9");
  expect(JSON.parse(box.text("a.ipynb")).cells).toMatchObject([{ id: "c", execution_count: 4 }]);
});

test("write takes cells or whole JSON, and nothing that would break the notebook", async () => {
  using box = new Toolbox({ "a.ipynb": NOTEBOOK });
  await box.write("new.ipynb", "# %% [code]\nprint(1)\n");
  expect(JSON.parse(box.text("new.ipynb"))).toMatchObject({ nbformat: 4, cells: [{ source: ["print(1)"] }] });
  await box.write("copy.ipynb", NOTEBOOK);
  expect((await box.edit("a.ipynb", "insert head:\n+stray")).text).toContain("outside any cell");
  expect((await box.write("a.ipynb", "print(1)")).text).toContain("is a notebook");
  expect([box.text("copy.ipynb"), box.text("a.ipynb")]).toEqual([NOTEBOOK, NOTEBOOK]);
});

test("any sources survive the trip through text", () => {
  const source = fc
    .array(fc.constantFrom("x", "", "# %% [code]", "# %%% [raw] cell:3", "# %%"))
    .map((lines) => lines.join("\n"));
  fc.assert(
    fc.property(fc.array(source), (sources) => {
      const cells = sources.map((text, index) => ({ type: "code", index, source: text }));
      expect(linesToCells(cellsToLines(cells), "a.ipynb")).toEqual(cells);
    }),
    { seed: 3 },
  );
});

test("a notebook's JSON is replaced only when its outputs have been seen as they are", async () => {
  using box = new Toolbox({ "a.ipynb": NOTEBOOK });
  const mine = NOTEBOOK.replace("Title", "Mine");
  await box.read("a.ipynb");
  expect((await box.write("a.ipynb", mine)).text).toContain("a.ipynb:raw exists, and you have not read it");
  await box.read("a.ipynb:raw");
  box.put("a.ipynb", NOTEBOOK.replace("kept", "a day of computing"));
  expect((await box.write("a.ipynb", mine)).text).toContain("has changed");
  await box.read("a.ipynb:raw");
  expect((await box.write("a.ipynb", mine)).isError).toBe(false);
});
