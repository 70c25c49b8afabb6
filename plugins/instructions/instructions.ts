import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ancestorsOf, mentionedFiles, readPromptFile } from "atomic-agent/internal";
import {
  type ContextFile,
  canonicalPath,
  type ExtensionAPI,
  type ExtensionContext,
  isInside,
  messageOf,
  parseFrontmatter,
  resolvePath,
  sanitizeLine,
  updateJsonFile,
} from "atomic-agent/plugin";

const DEEPEST_IMPORT = 5;
/** One glob of a list, whose commas may also be inside braces. */
const GLOB = /(?:\{[^}]*\}|[^,])+/g;

interface Rule extends ContextFile {
  /** Without any, it always applies. */
  globs: string[];
}

/** By real path: whether a file outside the project may be imported. Shared with children, which cannot ask. */
class Consent extends Map<string, boolean> {}

export class Instructions {
  private readonly consent: Consent;
  private readonly rules: Rule[];
  private inPrompt: Promise<ContextFile[]> | undefined;

  constructor(
    private readonly pi: ExtensionAPI,
    allowed: readonly string[],
    rules: string | undefined,
  ) {
    this.consent = pi.shared(Consent, () => new Consent());
    for (const path of allowed) this.consent.set(canonicalPath(resolvePath(path, pi.agentDir)), true);
    const paths = rules ? new Bun.Glob("**/*.md").scanSync({ cwd: rules, absolute: true, followSymlinks: true }) : [];
    this.rules = [...paths].sort().flatMap((path) => this.read(path, (content) => ruleOf(path, content)));
  }

  /** What joins the context files in the system prompt. It is read once, so that the prompt stays the same. */
  standing(ctx: ExtensionContext): Promise<ContextFile[]> {
    const own = this.pi.getContextFiles() ?? [];
    const files = [...own, ...this.rules.filter(({ globs }) => globs.length === 0)];
    this.inPrompt ??= this.withImports(files, [], ctx).then((all) => all.filter((file) => !own.includes(file)));
    return this.inPrompt;
  }

  rulesFor(paths: readonly string[]): string[] {
    const names = paths.map((path) => relative(this.pi.cwd, path).replaceAll("\\", "/"));
    const matches = (glob: string): boolean => {
      const matcher = new Bun.Glob(glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`);
      return names.some((name) => matcher.match(name));
    };
    return this.rules.filter(({ globs }) => globs.some(matches)).map(({ path }) => path);
  }

  /** The files at `paths` and their imports, less those that the model has. */
  async later(paths: readonly string[], known: readonly unknown[], ctx: ExtensionContext): Promise<ContextFile[]> {
    const inPrompt = [...(this.pi.getContextFiles() ?? []), ...(await this.standing(ctx))].map(({ path }) => path);
    const files = paths
      .filter((path) => !ctx.isPathHidden(path))
      .flatMap((path) => this.rules.find((rule) => rule.path === path) ?? this.file(path));
    return this.withImports(files, [...inPrompt, ...known.map(String)], ctx);
  }

  private async withImports(
    files: ContextFile[],
    known: readonly string[],
    ctx: ExtensionContext,
  ): Promise<ContextFile[]> {
    const seen = new Set(known.map(canonicalPath));
    const isNew = (path: string): boolean => seen.size < seen.add(canonicalPath(path)).size;
    const all = files.filter(({ path }) => isNew(path));
    const follow = async (file: ContextFile, isUsers: boolean, depth: number): Promise<void> => {
      for (const path of depth < DEEPEST_IMPORT ? mentionedFiles(file.content, dirname(file.path)).values() : []) {
        if (!isNew(path) || ctx.isPathHidden(path)) continue;
        if (!(isUsers || (await this.mayImport(canonicalPath(path), file.path, ctx)))) continue;
        for (const imported of this.file(path)) {
          all.push(imported);
          await follow(imported, isUsers, depth + 1);
        }
      }
    };
    for (const file of [...all]) await follow(file, this.pi.agentDirs.includes(dirname(file.path)), 0);
    return all;
  }

  private async mayImport(path: string, importer: string, ctx: ExtensionContext): Promise<boolean> {
    const { cwd, agentDir } = this.pi;
    const project = ancestorsOf(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
    const settled = isInside(canonicalPath(project), path) || this.consent.get(path);
    if (settled !== undefined) return settled;
    const fact = sanitizeLine(`${importer} imports ${path}, which is outside the project.`);
    const agreed = ctx.hasUI && (await ctx.ui.confirm("Send this file to the model?", fact, { initial: false }));
    this.consent.set(path, agreed);
    if (!agreed) this.pi.warn(`${fact} It is left out. To allow it, list it in the allowedImports setting.`);
    else {
      await updateJsonFile(join(agentDir, "settings.json"), (file) => ({
        ...file,
        allowedImports: [file.allowedImports ?? [], path].flat(),
      }));
    }
    return agreed;
  }

  private file(path: string): ContextFile[] {
    return this.read(path, (content) => ({ path, content }));
  }

  private read<File>(path: string, parse: (content: string) => File): File[] {
    try {
      const content = readPromptFile(path)?.trim();
      return content ? [parse(content)] : [];
    } catch (error) {
      this.pi.warn(`${path} is left out. ${messageOf(error)}`);
      return [];
    }
  }
}

function ruleOf(path: string, text: string): Rule {
  const { frontmatter, body } = parseFrontmatter(text);
  const globs = String(frontmatter.paths ?? "").match(GLOB) ?? [];
  return { path, content: body, globs: globs.map((glob) => glob.trim()) };
}
