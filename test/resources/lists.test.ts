import { expect, test } from "bun:test";
import { mentionedFiles } from "../../src/runtime/resources/prompts/mentions.ts";
import { Workspace } from "../support/workspace.ts";

test("a # in a mention is part of the file's name, or else names a heading", () => {
  using w = new Workspace();
  const names = ["C#/notes.md", "issue#1.txt", "guide.md", "F#/guide.md"];
  for (const name of names) w.write(name, "text");
  const found = mentionedFiles("@C#/notes.md, @issue#1.txt (@guide.md#setup) @F#/guide.md#use. @#", w.project);
  expect([...found.keys()]).toEqual(names);
});

test("a value that is no path, in a plugin's list of resources, is reported once", async () => {
  using w = new Workspace({ settings: { workflows: null } });
  const { stderr } = await w.run(["-p", "go"]);
  expect(stderr.trim().split("\n")).toEqual([expect.stringContaining("workflows: expected array")]);
});
