// A package install has neither the checkout, nor the development dependencies, nor the lockfile.

import { expect, test } from "bun:test";
import { join } from "node:path";
import { dependencies, files, scripts } from "../../package.json";
import { packages } from "../../package-lock.json";

const { inputs } = await Bun.file(join(import.meta.dir, "../../dist/module-graph.json")).json();
const ourFiles = Object.keys(inputs).filter((path) => !path.includes("node_modules/"));

test("the package holds every file that the program imports", () => {
  const packed = [...files, "package.json"];
  expect(ourFiles.length).toBeGreaterThan(100);
  expect(ourFiles.filter((path) => !packed.some((entry) => `${path}/`.startsWith(`${entry}/`)))).toEqual([]);
});

test("every library that it imports is a dependency", () => {
  const imported = ourFiles.flatMap((path) =>
    inputs[path].imports.flatMap((target) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(target.path)?.[1] ?? []),
  );
  expect(imported).toContain("zod");
  // The build swaps @vscode/ripgrep for the package that it would choose.
  expect(imported.filter((name) => !(name in dependencies) && !name.startsWith("@vscode/ripgrep-"))).toEqual([]);
});

// They are released together most days, and a registry that has only some of a day's set cannot resolve their ranges.
test("all of the AWS SDK's packages are pinned, as the lockfile has them", () => {
  const locked = Object.entries(packages).flatMap(([path, { version }]) =>
    path.includes("@aws-sdk/") ? [[path.replace("node_modules/", ""), version]] : [],
  );
  expect(dependencies).toMatchObject(Object.fromEntries(locked));
});

// Given one of these, npm first installs inside its temporary clone, and `npm install -g git+...` is left linked to that.
test("there is no script that breaks a global install from git; an empty one does not", () => {
  const breaking = ["build", "prepare", "prepack", "preinstall", "install", "postinstall"];
  expect(breaking.filter((name) => scripts[name])).toEqual([]);
});
