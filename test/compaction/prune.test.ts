import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { call, Workspace } from "../support/workspace.ts";

const source = (file: number) =>
  Array.from({ length: 150 }, (_, n) => `const value${file}_${n} = compute(${n}, "some words");\n`).join("");
const reads = (w: Workspace, count: number) =>
  Array.from({ length: count }, (_, n) =>
    call("read", { path: w.write(n === 1 ? "SKILL.md" : `f${n}.ts`, source(n)) }),
  );
const pointers = (raw: string) => raw.match(/history:\/\/\w+/g) ?? [];

test("old results leave in one batch, and can be read back, by their pointer or their file", async () => {
  using w = new Workspace();
  const back = ({ raw }) => call("read", { path: pointers(raw)[0] });
  await w.run(["-p", "MY_WORDS"], [...reads(w, 45), back, call("read", { path: "f2.ts" })]);
  const { requests } = w.model;
  expect(
    new Set(
      requests.map(({ raw }) => pointers(raw).length > 0 && /value(\d+)_75/g.exec(raw.replaceAll("value1_", ""))?.[1]),
    ).size,
  ).toBe(2);
  const { raw } = requests[45]!;
  for (const kept of ["MY_WORDS", "value1_75", "value29_75", "value44_75"]) expect(raw).toContain(kept);
  for (const gone of ["value0_75", "value2_75"]) expect(raw).not.toContain(gone);
  expect(requests[46]!.result).toContain("value0_75");
  expect(requests[47]!.result).toContain("value2_75");

  await w.run(["-c", "-p", "again"]);
  const [before, after] = requests.slice(-2).map((request) => JSON.parse(request.raw).messages);
  expect(after.slice(0, before.length)).toEqual(before);
});

test("a small saving waits while the cache is warm, and is taken once it has expired", async () => {
  using w = new Workspace();
  const file = w.write("../s.jsonl", "");
  await w.run(["--session", file, "-p", "go"], reads(w, 24));
  expect(pointers(w.model.last.raw)).toEqual([]);
  writeFileSync(file, readFileSync(file, "utf8").replace(/"timestamp":\d+/g, '"timestamp":1'));
  w.config("settings.json", { compaction: { prune: false } });
  await w.run(["--fork", file, "-p", "more"]);
  expect(pointers(w.model.last.raw)).toEqual([]);
  w.config("settings.json", {});
  await w.run(["--session", file, "-p", "more"]);
  expect(pointers(w.model.last.raw).length).toBeGreaterThan(3);
});
