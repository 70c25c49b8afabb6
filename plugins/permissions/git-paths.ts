import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkoutOf, tryOr } from "atomic-agent/internal";
import { resolvePath, runProcess } from "atomic-agent/plugin";

/** Where the repository's hooks and configuration are. A link or an `include` may have put them among the project's files. */
export async function gitProgramPaths(cwd: string): Promise<string[]> {
  const { root } = checkoutOf(cwd);
  const git = async (...args: string[]): Promise<string> =>
    (await runProcess(["git", ...args], { cwd: root }).catch(() => undefined))?.stdout ?? "";
  const [hooks, config] = await Promise.all([
    git("rev-parse", "--git-path", "hooks"),
    git("config", "--list", "--show-origin", "-z"),
  ]);
  const files = [...config.matchAll(/file:([^\0]+)\0(?:include(?:if\.[^\n]*)?\.path\n([^\0]+))?/g)].flatMap(
    ([, origin = "", included]) => {
      const file = resolvePath(origin, root);
      return included ? [file, resolvePath(included, dirname(file))] : file;
    },
  );
  const folders = hooks ? [resolvePath(hooks.trim(), root)] : [];
  const links = folders.flatMap((folder) =>
    tryOr(() => readdirSync(folder, { withFileTypes: true }), []).flatMap((entry) =>
      entry.isSymbolicLink() ? join(folder, entry.name) : [],
    ),
  );
  return [...new Set([...files, ...folders, ...links])];
}
