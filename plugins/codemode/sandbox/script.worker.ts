import { SharedFlags } from "./flags.ts";
import { type Machine, startMachine } from "./machine.ts";
import type { ToSandbox } from "./protocol.ts";

declare const self: Worker;

let machine: Promise<Machine> | undefined;

self.onmessage = async ({ data }: MessageEvent<ToSandbox>): Promise<void> => {
  if (data.type === "settle") (await machine)?.settle(data.settlement);
  else machine = startMachine(data.job, new SharedFlags(data.flags), (message) => self.postMessage(message));
};
