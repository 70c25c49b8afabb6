// Reads the module graph that the build writes beside the binary.

import { expect, test } from "bun:test";

const { outputs } = await Bun.file(`${import.meta.dir}/../../dist/module-graph.json`).json();

/** The files whose code is loaded together with these source files. */
function inputsLoadedBy(...sources) {
  const chunks = new Set(
    sources.map((source) =>
      Object.keys(outputs).find((name) => Object.keys(outputs[name].inputs).some((input) => input.endsWith(source))),
    ),
  );
  for (const chunk of chunks) {
    for (const { path, kind } of outputs[chunk].imports)
      if (kind === "import-statement" && path in outputs) chunks.add(path);
  }
  return [...chunks].flatMap((chunk) =>
    Object.entries(outputs[chunk].inputs).filter(([, { bytesInOutput }]) => bytesInOutput > 0),
  );
}

function packagesLoadedBy(...sources) {
  const inputs = inputsLoadedBy(...sources);
  return [
    ...new Set(inputs.flatMap(([input]) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? [])),
  ].sort();
}

test("--version loads no library but the smallest", () => {
  expect(["ansi-regex", "strip-ansi"]).toEqual(expect.arrayContaining(packagesLoadedBy("src/cli/main.ts")));
});

test("no heavy library is on the way to the first request", () => {
  const loaded = packagesLoadedBy("src/cli/main.ts", "src/cli/modes/print.ts", "src/cli/modes/rpc/serve.ts");
  expect(loaded).toContain("zod");
  expect(["ansi-regex", "strip-ansi", "zod"]).toEqual(expect.arrayContaining(loaded));
});

test("start-up carries only the part of zod that it uses", () => {
  const zod = inputsLoadedBy("src/cli/main.ts", "src/cli/modes/print.ts").filter(([input]) => input.includes("/zod/"));
  expect(zod.reduce((total, [, { bytesInOutput }]) => total + bytesInOutput, 0)).toBeLessThan(160_000);
});

test("the terminal interface starts without any plugin's or vendor's library", () => {
  const heavy =
    /openai|anthropic|aws-sdk|google|modelcontextprotocol|pi-tui|highlight\.js|tree-sitter|typebox|openworkflow|quickjs|defuddle|unpdf/;
  expect(packagesLoadedBy("src/cli/modes/interactive.ts").filter((name) => heavy.test(name))).toEqual([]);
});

test("React is built for production, since its development build keeps a timing entry for every render", () => {
  const inputs = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const builds = inputs.flatMap(
    (input) => /node_modules\/react.*\.(development|production)\.js$/.exec(input)?.[1] ?? [],
  );
  expect(new Set(builds)).toEqual(new Set(["production"]));
});
