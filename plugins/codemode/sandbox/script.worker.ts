import { type Machine, startMachine } from "./machine.ts";
import type { ToSandbox } from "./protocol.ts";

declare const self: Worker;

let machine: Promise<Machine> | undefined;

self.onmessage = async ({ data }: MessageEvent<ToSandbox>): Promise<void> => {
  if (data.type === "start") machine = startMachine(data.job, (message) => self.postMessage(message));
  else (await machine)?.settle(data.settlement);
};
