import { join } from "node:path";
import { $ } from "bun";
import { ROOT } from "../build/root.ts";
import { jsonSchemas } from "./json-schemas.ts";

/** Each generated file's path and contents. A test fails when a committed one differs. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map([[join(ROOT, "src/sdk/rpc-client.generated.js"), await withoutTypes("src/sdk/rpc-client.ts")]]);
  for (const [name, schema] of await jsonSchemas()) files.set(join(ROOT, "schemas", name), await formatted(schema));
  return files;
}

/** Node runs no TypeScript inside node_modules. */
async function withoutTypes(source: string): Promise<string> {
  const code = new Bun.Transpiler({ loader: "ts", target: "node" }).transformSync(
    await Bun.file(join(ROOT, source)).text(),
  );
  return `// Made from ${source} by \`npm run generate\`.\n${code}`;
}

function formatted(value: object): Promise<string> {
  const json = Buffer.from(JSON.stringify(value, null, 2));
  return $`${ROOT}/node_modules/.bin/biome format --stdin-file-path=schema.json < ${json}`.cwd(ROOT).text();
}
