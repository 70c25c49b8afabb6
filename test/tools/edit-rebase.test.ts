// Somebody else changes, adds, removes, reorders and wraps records that look alike. Each line keeps its identity here,
// so the test knows where an edit belongs. REBASE_CASES=250000 gives the long run.

import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { rebaseOverDrift } from "../../src/tools/hashline/rebase.ts";
import { diffLines } from "../../src/tools/text/line-diff.ts";

const RUNS = { seed: Number(process.env.REBASE_SEED ?? 13), numRuns: Number(process.env.REBASE_CASES ?? 3_000) };

type Format = (name: string, fields: string[]) => string[];
const indented = (lines: string[], pad = "  ") => lines.map((line) => line && pad + line);

const FORMATS: Record<string, Format> = {
  "map.yaml": (name, fields) => [`${name}:`, ...indented(fields)],
  "deep.yaml": (name, fields) => [`${name}:`, "  deploy:", ...indented(fields, "    ")],
  "list.yaml": (name, fields) => [`- name: ${name}`, ...indented(fields)],
  "documents.yaml": (name, fields) => ["metadata:", `  name: ${name}`, "spec:", ...indented(fields), "---"],
  "name-first.json": (name, fields) => indented(["{", `  name: ${name}`, ...indented(fields), "},"]),
  "name-last.json": (name, fields) => indented(["{", ...indented(fields), `  name: ${name}`, "},"]),
  "a.test.ts": (name, fields) => [`test("${name}", () => {`, ...indented(fields), "});", ""],
  "long-signature.ts": (name, fields) => [`function ${name}(`, "  a,", "): void {", ...indented(fields), "}"],
  "allman.cs": (name, fields) => [`void ${name}()`, "{", ...indented(fields), "}"],
  "routes.py": (name, fields) => [`@route("${name}")`, "def handler():", ...indented(fields), ""],
  "flat.txt": (name, fields) => [`name: ${name}`, ...fields],
  "a.ini": (name, fields) => [`[${name}]`, ...fields],
  "a.md": (name, fields) => [`## ${name}`, "", ...fields, ""],
};

interface Item {
  name: string;
  values: number[];
  isWrapped?: boolean;
}

const values = fc.array(fc.nat(2), { minLength: 5, maxLength: 5 });
const change = fc.record({
  kind: fc.constantFrom("change", "change", "sibling", "copy", "remove", "move", "wrap"),
  at: fc.nat(20),
  to: fc.nat(20),
  values,
});
const scenario = fc.record({
  file: fc.constantFrom(...Object.keys(FORMATS)),
  fieldCount: fc.integer({ min: 1, max: 5 }),
  originals: fc.array(values, { minLength: 1, maxLength: 5 }),
  changes: fc.array(change, { minLength: 1, maxLength: 4 }),
  pick: fc.nat(1_000),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer T> ? T : never;

/** Each line, with the record that it belongs to and its place there. */
function render({ file, fieldCount }: Scenario, items: Item[]) {
  const body = items.flatMap(({ name, values: own, isWrapped }) => {
    const fields = own.slice(0, fieldCount).map((value, n) => `field${n}: ${value}`);
    const lines = FORMATS[file]!(name, fields);
    const rows = (isWrapped ? indented(lines) : lines).map((text, n) => ({ text, id: `${name}/${n}` }));
    return isWrapped ? [{ text: `group ${name}:`, id: "" }, ...rows] : rows;
  });
  return [{ text: "top", id: "" }, ...body];
}

function changed(originals: Item[], changes: Scenario["changes"]): Item[] {
  const items = structuredClone(originals);
  for (const [n, { kind, at, to, values: fresh }] of changes.entries()) {
    const item = items[at % items.length];
    const insert = (added: Item) => items.splice(to % (items.length + 1), 0, added);
    if (kind === "sibling") insert({ name: `new${n}`, values: fresh });
    else if (kind === "copy") insert({ name: `new${n}`, values: [...originals[at % originals.length]!.values] });
    else if (!item) continue;
    else if (kind === "change") item.values[to % 5] = 3 + n;
    else if (kind === "wrap") item.isWrapped = true;
    else items.splice(items.indexOf(item), 1);
    if (kind === "move") insert(item!);
  }
  return items;
}

function place(chosen: Scenario, alter: (originals: Item[]) => Item[], mayPick = (_id: string) => true) {
  const originals = chosen.originals.map((own, n) => ({ name: `old${n}`, values: own }));
  const [before, after] = [render(chosen, originals), render(chosen, alter(originals))];
  const [old, live] = [before.map(({ text }) => text), after.map(({ text }) => text)];
  const targets = before.filter(({ id, text }) => id && /field|old/.test(text) && mayPick(id));
  const target = targets[chosen.pick % targets.length]!;
  const rebase = rebaseOverDrift({ name: chosen.file, old, live }, diffLines(old, live));
  const landed = rebase({ start: before.indexOf(target), removed: 1, rows: ["mine"] });
  return { meant: target.id, landed: landed === undefined ? undefined : after[landed]!.id };
}

test("a stale edit lands on the very line that was meant, or nowhere", () => {
  let placed = 0;
  fc.assert(
    fc.property(scenario, (chosen) => {
      // Without headers, to remove a record and add another is the same as to change its name.
      const changes = chosen.changes.filter(({ kind }) => kind !== "remove" || chosen.file !== "flat.txt");
      const { meant, landed } = place(chosen, (originals) => changed(originals, changes));
      if (landed === undefined) return true;
      placed++;
      return landed === meant;
    }),
    RUNS,
  );
  expect(placed / RUNS.numRuns).toBeGreaterThan(0.15);
}, 600_000);

test("it still lands after a change of another record", () => {
  const withoutTwins = scenario.map((chosen) => ({
    ...chosen,
    originals: [0, 1, 2, 3].map((n) => Array.from({ length: 5 }, () => 10 + n)),
  }));
  fc.assert(
    fc.property(withoutTwins, fc.constantFrom(0, 3), (chosen, other) => {
      const alter = (items: Item[]) => items.with(other, { name: "renamed", values: chosen.changes[0]!.values });
      const { meant, landed } = place(chosen, alter, (id) => id.startsWith(other === 0 ? "old2" : "old1"));
      expect(landed).toBe(meant);
    }),
    { ...RUNS, numRuns: 500 },
  );
});
