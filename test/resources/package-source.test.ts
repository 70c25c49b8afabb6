import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { isInside } from "../../src/platform/paths.ts";
import { installPathOf } from "../../src/runtime/resources/packages/locations.ts";
import { identityOf, parsePackageSource } from "../../src/runtime/resources/packages/source.ts";

const parse = (text: string) => parsePackageSource(text, "/base");

test.each([
  ["git:example.com/u/r", "https://example.com/u/r", undefined],
  ["git:example.com/u/r@v1", "https://example.com/u/r", "v1"],
  ["git:git@example.com:u/r@feature/x", "git@example.com:u/r", "feature/x"],
  ["https://Example.com/u/r.git/", "https://Example.com/u/r.git", undefined],
  ["ssh://git@example.com/u/r@abc123", "ssh://git@example.com/u/r", "abc123"],
])("%s is one repository, however it is spelled", (text, url, ref) => {
  expect(parse(text)).toEqual({ kind: "git", url, host: "example.com", path: "u/r", ref });
});

test("an npm package is known by its name, and a local one by its path", () => {
  expect(parse("npm:@foo/tools@1.2.3")).toEqual({ kind: "npm", name: "@foo/tools", version: "1.2.3" });
  expect(identityOf(parse("npm:tools@^2"))).toBe(identityOf(parse("npm:tools")));
  expect(installPathOf(parse("npm:@foo/tools"), "/agent")).toBe("/agent/npm/node_modules/@foo/tools");
  expect(parse("../pack")).toEqual({ kind: "local", path: "/pack" });
});

test.each([
  "git:--upload-pack=x/y",
  "git:example.com/u/r@--orphan",
  "git:example.com/../../x",
  "npm:../x",
  "npm:-g",
  "npm:x@file:/y",
])("%s is refused", (text) => expect(() => parse(text)).toThrow(text));

test("no remote source gives git an option, or a folder outside its own", () => {
  const piece = fc.constantFrom("a", "b.c", "/", "..", ".", "@", ":", "-", "--x", "\\", "#", "~", "git@");
  const scheme = fc.constantFrom("git:", "npm:", "https://", "ssh://", "git:h.c/", "git:git@h:");
  fc.assert(
    fc.property(scheme, fc.array(piece, { maxLength: 7 }), (start, pieces) => {
      let source;
      try {
        source = parse(start + pieces.join(""));
      } catch (error) {
        expect(error.name).toBe("UserError");
        return;
      }
      const home = source.kind === "git" ? `/agent/git/${source.host}` : "/agent/npm/node_modules";
      const path = installPathOf(source, "/agent");
      expect(isInside(home, path) && path !== home).toBe(true);
      expect([source.url, source.ref, source.name].some((part) => part?.startsWith("-"))).toBe(false);
    }),
    { seed: 1, numRuns: 3_000 },
  );
});
