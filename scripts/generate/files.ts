import { join } from "node:path";

const root = join(import.meta.dir, "../..");

/** Each generated file's path and contents. A test fails when a committed one differs. */
export async function generatedFiles(): Promise<Map<string, string>> {
  return new Map([[join(root, "src/sdk/rpc-client.generated.js"), await withoutTypes("src/sdk/rpc-client.ts")]]);
}

/** Node runs no TypeScript inside node_modules. */
async function withoutTypes(source: string): Promise<string> {
  const code = new Bun.Transpiler({ loader: "ts", target: "node" }).transformSync(
    await Bun.file(join(root, source)).text(),
  );
  return `// Made from ${source} by \`npm run generate\`.\n${code}`;
}
