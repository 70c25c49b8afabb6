// Releases on loopback, laid out and redirected as GitHub does it.

import { chmodSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { hostTargetName } from "../../scripts/build/targets.ts";
import type { Workspace } from "../support/workspace.ts";

export const ARCHIVE = `atomic-${hostTargetName()}.tar.gz`;

export class FakeReleases {
  /** Paths and bodies, which a test may spoil. */
  readonly files = new Map<string, string | Uint8Array>();
  readonly requests: Request[] = [];
  readonly url: string;
  readonly #workspace: Workspace;
  #latest = "";

  constructor(workspace: Workspace) {
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => this.#answer(request) });
    this.url = server.url.origin;
    this.#workspace = workspace;
    workspace.onDispose(() => void server.stop(true));
    workspace.env.ATOMIC_RELEASES_URL = this.url;
  }

  get paths(): string[] {
    return this.requests.map(({ url }) => url.slice(this.url.length));
  }

  /** Publishes a release whose program is a shell script, by default one that prints its version. */
  publish(version: string, { script = `echo ${version}`, archive = ARCHIVE, program = "atomic" } = {}): void {
    const path = this.#workspace.write(`../published/${program}`, `#!/bin/sh\n${script}\n`);
    chmodSync(path, 0o755);
    Bun.spawnSync(["tar", "-czf", archive, program], { cwd: dirname(path) });
    const bytes = readFileSync(`${dirname(path)}/${archive}`);
    this.add(version, {
      [archive]: bytes,
      SHA256SUMS: `${"0".repeat(64)}  other-${archive}\n${Bun.SHA256.hash(bytes, "hex")}  ${archive}\n`,
      "version.txt": `${version}\n`,
    });
  }

  add(version: string, files: Record<string, string | Uint8Array>): void {
    this.#latest = version;
    for (const [name, body] of Object.entries(files)) this.files.set(`/download/v${version}/${name}`, body);
  }

  #answer(request: Request): Response {
    const { pathname } = new URL(request.url);
    this.requests.push(new Request(request.url, { method: request.method, headers: request.headers }));
    if (pathname.startsWith("/latest/download/")) {
      return Response.redirect(`${this.url}/download/v${this.#latest}/${pathname.split("/").at(-1)}`, 302);
    }
    const body = this.files.get(pathname);
    return new Response(body ?? "Not Found", { status: body === undefined ? 404 : 200 });
  }
}
