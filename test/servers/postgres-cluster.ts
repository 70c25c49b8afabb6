// A PostgreSQL cluster of our own, on loopback and in a temporary folder.

import { chmodSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** PostgreSQL refuses to run as root. Debian's package makes this user. */
const AS_OWNER = process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--"] : [];

export class PostgresCluster implements Disposable {
  readonly #root = mkdtempSync(join(tmpdir(), "atomic-postgres-"));
  readonly #data = join(this.#root, "data");
  readonly #binaries = findBinaries();
  readonly #port = freePort();
  #count = 0;

  static async create(): Promise<PostgresCluster> {
    const cluster = new PostgresCluster();
    chmodSync(cluster.#root, 0o777);
    await cluster.#run(
      "initdb",
      "--pgdata",
      cluster.#data,
      "--username=atomic",
      "--auth=trust",
      "--encoding=UTF8",
      "--no-sync",
    );
    await cluster.start();
    return cluster;
  }

  /** The URL of a new, empty database. */
  async createDatabase(): Promise<string> {
    const name = `runs_${++this.#count}`;
    await this.#run("createdb", "--host=127.0.0.1", `--port=${this.#port}`, "--username=atomic", name);
    return `postgres://atomic@127.0.0.1:${this.#port}/${name}`;
  }

  start(): Promise<void> {
    const options = `-c listen_addresses=127.0.0.1 -c port=${this.#port} -c unix_socket_directories=`;
    return this.#run(
      "pg_ctl",
      "start",
      "--wait",
      "--pgdata",
      this.#data,
      "--log",
      join(this.#root, "log"),
      "-o",
      options,
    );
  }

  /** `immediate` is a crash: connections are cut, and the next start recovers from the log. */
  stop(mode: "fast" | "immediate"): Promise<void> {
    return this.#run("pg_ctl", "stop", "--wait", "--pgdata", this.#data, "--mode", mode);
  }

  [Symbol.dispose](): void {
    const stop = [join(this.#binaries, "pg_ctl"), "stop", "--pgdata", this.#data, "--mode", "immediate"];
    Bun.spawnSync([...AS_OWNER, ...stop], { cwd: this.#root });
    rmSync(this.#root, { recursive: true, force: true });
  }

  async #run(program: string, ...args: string[]): Promise<void> {
    const command = [...AS_OWNER, join(this.#binaries, program), ...args];
    const child = Bun.spawn(command, { cwd: this.#root, stdio: ["ignore", "ignore", "pipe"] });
    if ((await child.exited) !== 0) throw new Error(`${program} failed: ${await child.stderr.text()}`);
  }
}

function findBinaries(): string {
  const debian = "/usr/lib/postgresql";
  const installed = existsSync(debian)
    ? [...new Bun.Glob("*/bin/initdb").scanSync({ cwd: debian, absolute: true })]
    : [];
  const initdb = Bun.which("initdb") ?? installed.sort().at(-1);
  if (!initdb) throw new Error("PostgreSQL is not installed. On Debian: apt-get install postgresql");
  return dirname(realpathSync(initdb));
}

function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}
