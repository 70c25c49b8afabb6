// --max-turns, --max-cost and --max-time. docs/scripting.md is the guide.

import { parseDuration } from "atomic-agent/internal";
import { type ExtensionAPI, UserError } from "atomic-agent/plugin";
import { Budget, type Limits } from "./budget.ts";

/** A timer cannot wait longer. */
const LONGEST_MS = 2 ** 31 - 1;

const FLAGS = {
  "max-turns": {
    description: "Stop after this many requests to a model",
    example: "a whole number above 0, such as 20",
    read: (text: string) => (/^\d+$/.test(text) ? Number(text) : 0),
  },
  "max-cost": {
    description: "Stop once this many dollars are spent",
    example: "dollars above 0, such as 2.50",
    read: (text: string) => Number(/^\$?(\d*\.?\d+)$/.exec(text)?.[1]),
  },
  "max-time": {
    description: "Stop after this long: 90s, 10m or 2h",
    example: "a time above 0, such as 90s, 10m or 2h",
    read: (text: string) => Math.min(parseDuration(text) ?? parseDuration(`${text}s`) ?? 0, LONGEST_MS),
  },
};

export default function limits(pi: ExtensionAPI): void {
  const budget = pi.shared(Budget, () => new Budget());
  for (const [name, { description, example, read }] of Object.entries(FLAGS)) {
    const check = (text: string): void => {
      if (!(read(text) > 0)) throw new UserError(`--${name} takes ${example}, not "${text}".`);
    };
    pi.registerFlag(name, { type: "string", description, check });
  }
  const flag = (name: keyof typeof FLAGS): number | undefined => {
    const text = pi.getFlag(name);
    return typeof text === "string" ? FLAGS[name].read(text) : undefined;
  };

  pi.on("session_start", (_, ctx) => {
    if (!pi.child) {
      const given: Limits = { turns: flag("max-turns"), dollars: flag("max-cost"), ms: flag("max-time") };
      if (Object.values(given).some(Boolean)) budget.open(given, pi, ctx);
    }
    for (const each of [budget, ...pi.inherited(Budget, () => new Budget())]) each.join(pi, ctx);
  });
}
