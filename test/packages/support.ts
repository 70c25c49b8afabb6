// A workspace whose only registry is on loopback, and whose only git host is a folder.

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Options, Workspace } from "../support/workspace.ts";

type Files = Record<string, string | object>;

const GIT_HOST = "git.test";

/** An extension with one tool, whose description tells the model the value of `answer`. */
export function extension(name: string, answer = `"${name}"`, imports = ""): string {
  return `${imports}
    export default (pi) => pi.registerTool({
      name: "${name}", label: "${name}", description: "says " + ${answer}, parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [] }),
    });`;
}

function asText(content: string | object): string {
  return typeof content === "string" ? content : JSON.stringify(content);
}

export class PackageWorkspace extends Workspace {
  readonly requests: string[] = [];
  /** While it is set, the registry answers nothing. */
  stall: Promise<void> | undefined;
  readonly #published = new Map<string, Map<string, { manifest: object; tarball: Uint8Array }>>();
  readonly #registry = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => this.#serve(request) });

  constructor(options: Options = {}) {
    super(options);
    this.onDispose(() => void this.#registry.stop(true));
    const bin = join(this.root, "bin");
    mkdirSync(bin);
    for (const program of ["git", "sh"]) symlinkSync(Bun.which(program)!, join(bin, program));
    Object.assign(this.env, { PATH: bin, NPM_CONFIG_REGISTRY: this.#registry.url.href, GIT_ALLOW_PROTOCOL: "file" });
    const origins = [`https://${GIT_HOST}/`, `git@${GIT_HOST}:`, `ssh://git@${GIT_HOST}/`];
    this.write(
      join(this.home, ".gitconfig"),
      `[user]\nname = T\nemail = t@example.com\n[url "${this.root}/repos/"]\n${origins.map((each) => `insteadOf = ${each}\n`).join("")}`,
    );
  }

  goOnline(): void {
    delete this.env.ATOMIC_OFFLINE;
    delete this.env.PI_OFFLINE;
  }

  /** Reads pi's folders too, as atomic does unless an agent folder is chosen. */
  readPiFolders(): void {
    delete this.env.PI_CODING_AGENT_DIR;
  }

  async publish(name: string, version: string, files: Files, more: object = {}): Promise<void> {
    const manifest = { name, version, ...more };
    const entries = Object.entries({ "package.json": manifest, ...files });
    const archive = Object.fromEntries(entries.map(([path, content]) => [`package/${path}`, asText(content)]));
    const tarball = await new Bun.Archive(archive, { compress: "gzip" }).bytes();
    this.#published.set(name, (this.#published.get(name) ?? new Map()).set(version, { manifest, tarball }));
  }

  /** Commits to the repository at `git.test/<path>`, and returns the commit. */
  commit(path: string, files: Files, tag?: string): string {
    const repository = join(this.root, "repos", path);
    for (const [file, content] of Object.entries(files)) this.write(join(repository, file), asText(content));
    this.git(repository, "init", "-q", "-b", "main");
    this.git(repository, "add", "-A");
    this.git(repository, "commit", "-qm", "change");
    if (tag) this.git(repository, "tag", tag);
    return this.git(repository, "rev-parse", "HEAD");
  }

  git(cwd: string, ...args: string[]): string {
    return Bun.spawnSync(["git", ...args], { cwd, env: this.env })
      .stdout.toString()
      .trim();
  }

  settings(folder = this.agentDir) {
    return JSON.parse(readFileSync(join(folder, "settings.json"), "utf8"));
  }

  /** What the loaded `extension`s say, in one turn. */
  async loaded(...args: string[]): Promise<string[]> {
    const { code, stderr } = await this.run([...args, "-p", "go"]);
    if (code !== 0) throw new Error(stderr);
    return [...this.model.last.raw.matchAll(/"says ([^"]*)"/g)].map(([, said]) => said!);
  }

  async #serve(request: Request): Promise<Response> {
    const path = decodeURIComponent(new URL(request.url).pathname.slice(1));
    this.requests.push(path);
    await this.stall;
    const [name = "", file] = path.split("/-/");
    const versions = this.#published.get(name);
    if (!versions) return new Response("{}", { status: 404 });
    if (file) return new Response(versions.get(file.replace(/\.tgz$/, ""))?.tarball);
    const described = [...versions].map(([version, { manifest }]) => [
      version,
      { ...manifest, dist: { tarball: `${this.#registry.url}${name}/-/${version}.tgz` } },
    ]);
    return Response.json({
      name,
      "dist-tags": { latest: described.at(-1)![0] },
      versions: Object.fromEntries(described),
    });
  }
}
