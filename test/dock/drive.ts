// What the tests of the interactive app share.

import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { type TerminalOptions, TestTerminal } from "../support/terminal.ts";
import type { Workspace } from "../support/workspace.ts";

/** The agent at 80x24, with the project at `~/project` so that no temporary path shows, and with no real browser. */
export function launch(w: Workspace, args: string[] = [], options: TerminalOptions = {}): TestTerminal {
  return new TestTerminal(w, args, {
    columns: 80,
    rows: 24,
    ...options,
    env: { HOME: w.root, BROWSER: "true", ...options.env },
  });
}

export async function open(...args: Parameters<typeof launch>): Promise<TestTerminal> {
  const terminal = launch(...args);
  await terminal.ready();
  return terminal;
}

/** Sends a prompt, and waits until the answer shows and the agent is idle. */
export async function converse(terminal: TestTerminal, prompt: string, answer: string): Promise<void> {
  await terminal.submit(prompt);
  await terminal.shows(answer);
  await terminal.hides("to stop");
}

/** The rows of a dialog from its title to its closing rule, once it is drawn whole and holds `text`. */
export function dialog(terminal: TestTerminal, title: string, text = ""): Promise<string> {
  const pattern = new RegExp(`^ ─ ${RegExp.escape(title)}.*\\n(?:.*\\n)*? ─+$`, "m");
  return terminal.until(`the dialog "${title}" with "${text}"`, () => {
    const shown = pattern.exec(terminal.screen())?.[0];
    return shown?.includes(text) ? shown : undefined;
  });
}

/** Waits until the editor holds exactly this text. */
export async function editorHolds(terminal: TestTerminal, text: string): Promise<void> {
  const editor = /^ ─+\n ❯ ?((?:.*\n)+?) ─+$/m;
  const held = () => editor.exec(terminal.screen())?.[1]?.replace(/^ {3}/gm, "").trimEnd();
  await terminal.until(`the editor to hold "${text}"`, () => held() === text);
}

export function lastPrompts(w: Workspace): string[] {
  return w.model.last.messages.filter(({ role }) => role === "user").map(({ text }) => text);
}

export function savedSettings(w: Workspace) {
  return JSON.parse(w.text(`${w.agentDir}/settings.json`));
}

/** Adds a model that thinks and one that costs, beside the usual one. */
export function addModels(w: Workspace): void {
  const config = JSON.parse(w.text(`${w.agentDir}/models.json`));
  config.providers.scripted.models.push(
    { id: "deep-thinker", reasoning: true, contextWindow: 200_000, input: ["text", "image"] },
    { id: "quick-mini", cost: { input: 0.25, output: 2, cacheRead: 0, cacheWrite: 0 } },
  );
  w.config("models.json", config);
}

/** Writes a shell script into a folder of its own, and gives the environment that finds it. */
export function fakeProgram(w: Workspace, name: string, script: string): { PATH: string } {
  const path = w.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
  return { PATH: `${dirname(path)}:${w.env.PATH}` };
}

/** A card says how long its call took only when that was long, as on a busy machine. */
export function withoutDurations(screen: string): string {
  return screen.replace(/ · \d+s$/gm, "");
}
