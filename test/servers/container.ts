// A root file system that holds BusyBox, the libraries that it and the binary link, and the workspace.

import { join } from "node:path";
import type { Workspace } from "../support/workspace.ts";

export const BINARY = join(import.meta.dir, "../../dist/atomic");

const busybox = Bun.which("busybox")!;
const output = (...command: string[]) => Bun.spawnSync(command).stdout.toString();
const applets = output(busybox, "--list").match(/^(?!busybox$).+/gm)!;
const libraries = new Set([busybox, BINARY].flatMap((program) => output("ldd", program).match(/\/\S+/g) ?? []));

/** Makes `command` in such a root the workspace's agent. `mounts` are more of bubblewrap's arguments. */
export function contained(w: Workspace, command: string[], mounts: string[] = []): Workspace {
  const agent = [
    [Bun.which("bwrap")!, "--die-with-parent", "--dev", "/dev", "--proc", "/proc"],
    ["--ro-bind", busybox, "/bin/busybox"],
    ...applets.map((applet) => ["--symlink", "busybox", `/bin/${applet}`]),
    ...[BINARY, ...libraries].map((file) => ["--ro-bind", file, file]),
    ["--bind", w.root, w.root, ...mounts, "--remount-ro", "/", "--setenv", "PATH", "/bin"],
    command,
  ];
  return Object.assign(w, { agent: agent.flat() });
}
