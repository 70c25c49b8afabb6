// Needs typescript-language-server, pyright-langserver, gopls, go and clangd on PATH. test/lsp covers TypeScript 7.

import { expect, test } from "bun:test";
import { lsp, newErrors, project, replace, reply, results, SHOP } from "../lsp/support.ts";

// In each, `total` is declared in one file and used in another. There are old errors too.
const PROJECTS = {
  "typescript-language-server": {
    files: { ...SHOP, "cart.ts": `${SHOP["cart.ts"]}missing();\n` },
    paths: ["price.ts", "cart.ts"],
    change: ["n: number", "n: number, tax: number"],
    error: "Expected 2 arguments",
  },
  pyright: {
    files: {
      "price.py": "def total(n):\n    return n\nprint(absent)\n",
      "cart.py": "from price import total\nsum = total(2)  # the total\nmissing()\n",
    },
    paths: ["price.py", "cart.py"],
    change: ["(n)", "(n, tax)"],
    error: 'Argument missing for parameter "tax"',
  },
  gopls: {
    files: {
      "go.mod": "module shop\n\ngo 1.21\n",
      "price.go": "package shop\n\nfunc total(n int) int { return n }\n",
      "cart.go": "package shop\nvar sum = total(2) // the total\n",
      "old.go": "package shop\n\nvar cost = total(1) + missing\n",
    },
    paths: ["price.go", "cart.go"],
    change: ["n int", "n, tax int"],
    error: "not enough arguments",
  },
  clangd: {
    files: {
      "compile_flags.txt": "-xc\n",
      "price.h": "int total(int n);\n",
      "cart.c": '#include "price.h"\nint sum(void) { return total(2); } // the total\nint old = missing;\n',
    },
    paths: ["price.h", "cart.c"],
    change: ["int n", "int n, int tax"],
    error: "Too few arguments",
  },
} as const;

for (const [name, { files, paths, change, error }] of Object.entries(PROJECTS)) {
  const [home, user] = paths;

  test(`${name} reports an edit's new errors, and no others`, async () => {
    using w = project(files, { servers: { typescript: { commands: [["typescript-language-server", "--stdio"]] } } });
    const edit = reply(replace(home, change[0], change[1]));
    const [broken, mended, again] = await results(w, [edit, reply(replace(home, change[1], change[0])), edit]);
    expect(newErrors(broken)).toStartWith(`[${user}#TAG]\n2:`);
    expect(newErrors(broken)).toContain(error);
    expect(newErrors(broken)).not.toMatch(/absent|not assignable|\^.*(undefined|undeclared|not defined|Cannot find)/);
    expect([newErrors(mended), newErrors(again)]).toEqual(["", newErrors(broken)]);
  });

  test(`${name} finds and renames a symbol, and leaves nothing in the project`, async () => {
    const { "old.go": _, ...compiling } = { "old.go": "", ...files };
    using w = project(compiling, {
      servers: { typescript: { commands: [["typescript-language-server", "--stdio"]] } },
    });
    const ask = (action: string, path: string) => lsp({ action, path, symbol: "total", newName: "amount" });
    const [definition, references, hover, renamed] = await results(w, [
      reply(ask("definition", user), ask("references", home), ask("hover", user), ask("rename", home)),
    ]);
    expect(definition).toStartWith(`[${home}#TAG]`);
    expect(references).toContain(`[${user}#TAG]`);
    expect(hover).toContain("total");
    expect(renamed).not.toContain("New errors");
    expect(w.text(user)).toMatch(/amount\(2\).*the total/);
    expect(w.text(home)).toContain("amount(");
    const left = [...new Bun.Glob("**").scanSync({ cwd: w.project, dot: true })];
    expect(left.sort()).toEqual(Object.keys(compiling).sort());
  });
}
