import { expect, test } from "bun:test";
import { Workspace } from "../support/workspace.ts";

test.each(["ATOMIC_PACKAGE_DIR", "PI_PACKAGE_DIR"])("%s moves the manual", async (variable) => {
  using w = new Workspace();
  w.write(`${w.home}/share/docs/tools.md`, "The packager's page");
  w.env[variable] = "~/share";
  expect(await w.tool("read", { path: "atomic://docs/tools.md" })).toContain("The packager's page");
});

test("a package folder without a manual is named", async () => {
  using w = new Workspace();
  w.env.ATOMIC_PACKAGE_DIR = w.home;
  expect(await w.tool("read", { path: "atomic://docs" })).toContain(`${w.home}, which has no docs folder`);
});
