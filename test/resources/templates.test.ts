import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseFrontmatter } from "../../src/runtime/resources/prompts/frontmatter.ts";
import { fillTemplate, splitArguments } from "../../src/runtime/resources/prompts/template-arguments.ts";

test.each([
  ["$1 and $2, not $3.", "a b", "a and b, not ."],
  ["$@|$ARGUMENTS", "a  'b c'", "a b c|a b c"],
  ["${1:-x} ${2:-y z} ${@:-w}", "a", "a y z a"],
  ["${ARGUMENTS:-all}", "", "all"],
  ["${@:2}|${@:2:1}|${@:9}", "a b c", "b c|b|"],
  ["$1 $2", "$2 $& ", "$2 $&"],
  ["$1|$2", "don't won't", "don't|won't"],
  ["$1|$2", '"a \\"b\\"" "open', 'a "b"|"open'],
  ["Focus on: {{focus}}", "error handling", "Focus on: error handling"],
  ["Focus on: {{ focus }}", "focus=error handling", "Focus on: error handling"],
  ["{{a}} {{b}} {{c}} $1", 'b=2 x a="1 1"', "1 1 2 {{c}} x"],
  ["No placeholder.", "but\nthese words", "No placeholder.\n\nbut\nthese words"],
])("%p with %p", (template, typed, expected) => {
  expect(fillTemplate(template, typed)).toBe(expected);
});

test("any arguments survive quoting, splitting and filling", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab \n'\"$1@{}=é") });
  fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), (words) => {
      const typed = words.map((each) => `"${each.replaceAll('"', '\\"')}"`).join(" ");
      expect(splitArguments(typed)).toEqual(words);
      expect(fillTemplate("<$1>", typed)).toBe(`<${words[0]}>`);
    }),
    { seed: 1 },
  );
});

test("a megabyte of pasted arguments with an open quote is kept whole", () => {
  const typed = `"${"word ".repeat(200_000)}end`;
  expect(fillTemplate("$@", typed)).toBe(typed);
});

test.each([
  "---\nname: a\n---\nbody",
  "\uFEFF---\r\nname: a\r\n---\r\nbody\r\n",
  "---\rname: a\r---\rbody",
  "\n\n--- \nname: a\n\n---\t\n\nbody\n\n",
])("front matter reads the same however it was saved: %p", (text) => {
  expect(parseFrontmatter(text)).toEqual({ frontmatter: { name: "a" }, body: "body" });
});

test("front matter takes the colons and brackets that people write", () => {
  const { frontmatter } = parseFrontmatter("---\ndescription: Use when: x\nhint: [a] [b]\ntools: [x, y]\n---\n");
  expect(frontmatter).toEqual({ description: "Use when: x", hint: "[a] [b]", tools: ["x", "y"] });
});

test("front matter that never ends, or is not YAML, says so", () => {
  expect(() => parseFrontmatter("---\nname: a\nbody")).toThrow("never ends");
  expect(() => parseFrontmatter('---\nname: "a\n---\n')).toThrow("not valid YAML");
});
