import { existsSync } from "node:fs";
import { join } from "node:path";
import { tryOr } from "../../../../platform/errors.ts";
import { isJsonObject, readJsonObject } from "../../../../platform/json-file.ts";
import { readTextFile } from "../../../../platform/text-file.ts";

const LONGEST_SCRIPT = 100;

const LOCKFILES = { "pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test" };

/** A file, what it must hold, and the command that this suggests. The first that fits is taken. */
const SIGNS: [file: string, holds: RegExp, command: string][] = [
  ["Cargo.toml", /^/, "cargo test"],
  ["go.mod", /^/, "go test ./..."],
  ["manage.py", /django/, "python manage.py test"],
  ["pytest.ini", /^/, "pytest"],
  ["pyproject.toml", /pytest/, "pytest"],
  ["setup.cfg", /pytest/, "pytest"],
  ["tox.ini", /pytest/, "pytest"],
  ["tox.ini", /unittest/, "python -m unittest"],
  ["gradlew", /^/, "./gradlew test"],
  ["pom.xml", /^/, "mvn test"],
  [".rspec", /^/, "bundle exec rspec"],
  ["mix.exs", /^/, "mix test"],
  ["Makefile", /^test:/m, "make test"],
  ["justfile", /^test\b.*:/m, "just test"],
];

export function testCommand(cwd: string): string | undefined {
  const fits = ([file, holds]: (typeof SIGNS)[number]): boolean => {
    const text = readTextFile(join(cwd, file));
    return text !== undefined && holds.test(text);
  };
  // A broken manifest may be the very thing that the user has come about.
  const command = tryOr(() => packageScript(cwd) ?? SIGNS.find(fits)?.[2]);
  return command && `Tests: ${command}`;
}

function packageScript(cwd: string): string | undefined {
  const scripts = readJsonObject(join(cwd, "package.json"))?.scripts;
  const script = isJsonObject(scripts) ? scripts.test : undefined;
  if (typeof script !== "string" || script.includes("no test specified")) return undefined;
  const [, command = "npm test"] = Object.entries(LOCKFILES).find(([file]) => existsSync(join(cwd, file))) ?? [];
  const shown = script.length > LONGEST_SCRIPT ? `${script.slice(0, LONGEST_SCRIPT)}…` : script;
  return `${command}, which runs ${JSON.stringify(shown)}`;
}
