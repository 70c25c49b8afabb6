// How processes find each other: each listens on a private socket, and leaves its address in a file.

import { lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import {
  APP_NAME,
  errorCode,
  isDirectory,
  PRIVATE_DIRECTORY_MODE,
  PRIVATE_FILE_MODE,
  readJsonObject,
  tryOr,
} from "atomic-agent/internal";
import { JsonSocket } from "./json-socket.ts";

/** macOS allows 103 and Linux 107. */
const MAX_SOCKET_PATH_BYTES = 100;
const PRESENCE_FILE = /^[\da-f]{12}\.json$/;

export interface Listener {
  address: string;
  close(): void;
}

/** Makes this process reachable by the same user alone. Throws if no socket can be made. */
export function listen(directory: string, onOpen: (link: JsonSocket) => void): Listener {
  const name = crypto.randomUUID().slice(-12);
  const file = join(directory, `${name}.json`);
  const address = socketAddress(name);
  mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  const server = Bun.listen({ unix: address, socket: JsonSocket.handlers(onOpen) });
  server.unref();
  const close = (): void => {
    process.off("exit", close);
    server.stop(true);
    remove(file, address);
  };
  process.on("exit", close);
  writeFileSync(file, JSON.stringify({ address, pid: process.pid, host: hostname() }), { mode: PRIVATE_FILE_MODE });
  return { address, close };
}

/** Where processes may be listening. What a killed one left behind is removed. */
export function findAddresses(directory: string): string[] {
  const names = isDirectory(directory) ? readdirSync(directory).filter((name) => PRESENCE_FILE.test(name)) : [];
  return names.flatMap((name) => {
    const file = join(directory, name);
    // One that cannot be read is being written, or is not ours.
    const { address, pid, host } = tryOr(() => readJsonObject(file)) ?? {};
    if (typeof address !== "string" || typeof pid !== "number") return [];
    // Another host name is a machine that shares this home, or this one on another network. Connecting will tell.
    if (host !== hostname() || isRunning(pid)) return address;
    remove(file, address);
    return [];
  });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

function remove(file: string, address: string): void {
  rmSync(file, { force: true });
  if (process.platform !== "win32" && lstatSync(address, { throwIfNoEntry: false })?.isSocket()) {
    rmSync(address, { force: true });
  }
}

function socketAddress(name: string): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\${APP_NAME}-${name}`;
  for (const root of [process.env.XDG_RUNTIME_DIR || tmpdir(), tmpdir(), "/tmp"]) {
    const directory = join(root, `${APP_NAME}-${process.getuid?.()}`);
    const address = join(directory, `${name}.sock`);
    if (Buffer.byteLength(address) <= MAX_SOCKET_PATH_BYTES && makePrivateDirectory(directory)) return address;
  }
  throw new Error("there is no private runtime directory with a short enough path; set XDG_RUNTIME_DIR to one");
}

/** In a shared directory, another user could have put a link or a folder of their own in our place. */
function makePrivateDirectory(directory: string): boolean {
  try {
    mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    const status = lstatSync(directory);
    return status.isDirectory() && status.uid === process.getuid?.() && (status.mode & 0o077) === 0;
  } catch {
    return false;
  }
}
