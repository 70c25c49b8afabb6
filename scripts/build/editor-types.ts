// The declarations that `atomic types` gives to an editor, packed to travel inside the binary.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TYPED_MODULES, TYPES_ARCHIVE } from "../../src/sdk/editor-types.ts";
import { ROOT } from "./root.ts";

/** Our declarations are built on these, so they go along, each with its licence. */
const LIBRARIES = [
  "zod",
  "typebox",
  "bun-types",
  "@types/node",
  "undici-types",
  "@types/react",
  "csstype",
  "ink",
  "@earendil-works/pi-tui",
];

/** Returns the folder to embed. */
export async function packEditorTypes(): Promise<string> {
  const emitted = mkdtempSync(join(tmpdir(), "atomic-types-"));
  try {
    await emitDeclarations(emitted);
    const files = [
      ...filesIn(emitted, "**/*.d.ts", "node_modules/atomic-agent"),
      ...LIBRARIES.flatMap((name) =>
        filesIn(
          join(ROOT, "node_modules", name),
          "**/{*.d.ts,*.d.[cm]ts,package.json,LICENSE*,license}",
          `node_modules/${name}`,
        ),
      ),
    ];
    const folder = join(ROOT, "dist", TYPES_ARCHIVE.folder);
    await Bun.write(
      join(folder, TYPES_ARCHIVE.file),
      await new Bun.Archive(Object.fromEntries(files), { compress: "gzip" }).bytes(),
    );
    return folder;
  } finally {
    rmSync(emitted, { recursive: true });
  }
}

async function emitDeclarations(outDir: string): Promise<void> {
  const entries = [...new Set(Object.values(TYPED_MODULES))].map((module) => join(ROOT, `${module}.ts`));
  const emit = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const project = join(outDir, "tsconfig.json");
  await Bun.write(
    project,
    JSON.stringify({
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: { ...emit, rootDir: ROOT, outDir, types: [] },
      include: [],
      files: entries,
    }),
  );
  await Bun.$`${process.execPath} ${join(ROOT, "node_modules/typescript/bin/tsc")} -p ${project}`;
}

function filesIn(folder: string, pattern: string, prefix: string): [string, Uint8Array][] {
  return [...new Bun.Glob(pattern).scanSync(folder)]
    .sort()
    .map((route) => [`${prefix}/${route.replaceAll("\\", "/")}`, readFileSync(join(folder, route))]);
}
