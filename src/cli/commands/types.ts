// `atomic types`: lets an editor check extensions and workflows on a machine that has only the binary.

import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { getAgentDir, resolvePath } from "../../platform/paths.ts";
import { APP_NAME } from "../../platform/product.ts";
import { PRODUCT_ROOT } from "../../runtime/resources/product-root.ts";
import { TYPED_MODULES, TYPES_ARCHIVE } from "../../sdk/editor-types.ts";
import { stdout } from "../stdout.ts";

const FOLDER = ".atomic-types";
export const HELP = `Usage: ${APP_NAME} types [folder]
Writes the extension API's types to <folder>/${FOLDER}/, and adds a tsconfig.json if there is none.
The default folder is the agent directory.`;

const LIBRARY_ENTRIES = {
  zod: "zod/index.d.ts",
  typebox: "typebox/build/index.d.mts",
  ink: "ink/build/index.d.ts",
  "@earendil-works/pi-tui": "@earendil-works/pi-tui/dist/index.d.ts",
  react: "@types/react/index.d.ts",
  "react/jsx-runtime": "@types/react/jsx-runtime.d.ts",
};

export async function run(args: string[]): Promise<void> {
  const [given] = args;
  if (args.length > 1 || given?.startsWith("-")) throw new UserError(HELP);
  const archive = Bun.file(join(PRODUCT_ROOT, TYPES_ARCHIVE.folder, TYPES_ARCHIVE.file));
  if (!(await archive.exists())) {
    throw new UserError(
      `This ${APP_NAME} runs from source, so use the source's types. Run: npm install -D ${PRODUCT_ROOT}`,
    );
  }

  const folder = given === undefined ? getAgentDir() : resolvePath(given, process.cwd());
  const target = join(folder, FOLDER);
  rmSync(target, { recursive: true, force: true });
  await new Bun.Archive(await archive.bytes()).extract(target);
  writeFileSync(join(target, ".gitignore"), "*\n");
  writeJson(join(target, "tsconfig.json"), { compilerOptions: compilerOptions() });

  const [config, base] = [join(folder, "tsconfig.json"), `./${FOLDER}/tsconfig.json`];
  if (existsSync(config)) return stdout.print(`Wrote ${target}. To use it, ${config} needs "extends": "${base}".`);
  writeJson(config, { extends: base, exclude: ["git", "npm", "tmp", "**/node_modules"] });
  stdout.print(`Wrote ${target} and ${config}.`);
}

function compilerOptions(): object {
  const own = Object.entries(TYPED_MODULES).map(([name, module]) => [name, `atomic-agent/${module}.d.ts`]);
  const entries = [...own, ...Object.entries(LIBRARY_ENTRIES)];
  return {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    target: "esnext",
    lib: ["esnext"],
    module: "preserve",
    jsx: "react-jsx",
    typeRoots: ["./node_modules"],
    types: ["bun-types"],
    paths: Object.fromEntries(entries.map(([name, entry]) => [name, [`./node_modules/${entry}`]])),
  };
}

function writeJson(path: string, value: object): void {
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
}
