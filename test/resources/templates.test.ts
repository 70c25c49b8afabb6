import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseFrontmatter } from "../../src/runtime/resources/prompts/frontmatter.ts";
import { fillTemplate, splitArguments } from "../../src/runtime/resources/prompts/template-arguments.ts";

test.each([
  ["$1 and $2, not $3.", "a b", "a and b, not ."],
  ["$@|$ARGUMENTS", "a\n  'b c'", "a\n  'b c'|a\n  'b c'"],
  ["Under $50, $5, $1.50, $1,000 or $0.", "a b c d e", "Under $50, $5, $1.50, $1,000 or $0.\n\na b c d e"],
  ["Use `awk '{print $2}'` on $ARGUMENTS", "a b", "Use `awk '{print $2}'` on a b"],
  ["```sh\nf $1 $@ ${2:-x} \\$1 {{a}} $ARGUMENTS[1]\n```\n$1", "a b", "```sh\nf $1 $@ ${2:-x} \\$1 {{a}} b\n```\na"],
  ["````\n```\n$1\n```\n````\n~~~\n$1", "", "````\n```\n$1\n```\n````\n~~~\n$1"],
  [
    "\\$1 \\$ARGUMENTS \\{{a}} \\$HOME $ARGUMENTS_X ${{ b }} $1",
    "x",
    "$1 $ARGUMENTS {{a}} \\$HOME $ARGUMENTS_X ${{ b }} x",
  ],
  ["Review $1.", "a.ts with\n  care", "Review a.ts.\n\nwith\n  care"],
  ["${2}: ${@:2}", 'a b\n "c"', 'b: b\n "c"\n\na'],
  ["{{code}}", 'if "a":\n  b', 'if "a":\n  b'],
  ["${1:-x} ${2:-y z} ${@:-w}", "a", "a y z a"],
  ["${ARGUMENTS:-all}", "", "all"],
  ["${@:2}|${@:2:1}|${@:9}", "a b c", "b c|b|\n\na"],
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
      expect(fillTemplate("<$1>$ARGUMENTS", typed)).toBe(`<${words[0]}>${typed}`);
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

test.each([
  ['description: For:\n<example>\nuser: "hi"\n</example>', 'For:\n<example>\nuser: "hi"\n</example>'],
  ["description: One\ntwo, see\nhttps://a.example", "One\ntwo, see\nhttps://a.example"],
  ["description:\u00a0Tidies\u00a0up", "Tidies up"],
  ["description:Tidies", "Tidies"],
  ['description: "Tidy" means: neat', '"Tidy" means: neat'],
  ["description: >\nNot indented, at all", "Not indented, at all"],
  ["description: An open <example>\nof it", "An open <example>\nof it"],
])("loose front matter keeps its text and its other fields: %p", (lines, description) => {
  for (const tools of ["tools: [a, b]", "tools:\n\t- a\n\t- b"]) {
    const { frontmatter } = parseFrontmatter(`---\n# note\n${lines}\n${tools}\n---\n`);
    expect(frontmatter).toEqual({ description, tools: ["a", "b"] });
  }
});

test("a field that is indented by mistake is not lost in the one above", () => {
  expect(parseFrontmatter("---\nname: a\n  tools: b\n---\n").frontmatter).toEqual({ name: "a", tools: "b" });
});

test("front matter that never ends, or is not YAML, says so", () => {
  expect(() => parseFrontmatter("---\nname: a\nbody")).toThrow("is not closed");
  expect(() => parseFrontmatter("---\npermission:\n  edit: deny\n bash: [\n---\n")).toThrow("not valid YAML");
});
