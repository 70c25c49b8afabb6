// `atomic import`, and the mention of a set-up that it could bring over. docs/migrating.md is the guide.

import type { Contributions, ExtensionAPI } from "atomic-agent/plugin";

const load = (): Promise<typeof import("./cli.ts")> => import("./cli.ts");

export const contributes: Contributions = {
  subcommands: {
    import: {
      usage: "claude|codex [--yes]",
      summary: "Import your setup from Claude Code or Codex",
      verbs: ["claude", "codex"],
      run: async (args, ctx) => void (await (await load()).runImport(args, await ctx.configDirs())),
    },
  },
};

export default function importSetUp(pi: ExtensionAPI): void {
  pi.on("doctor", async ({ report }) => {
    const findings = (await load()).describeUnloaded(pi).map((text) => ({ status: "warning", text }) as const);
    if (findings.length > 0) report("Other agents", findings);
  });
  pi.on("session_start", async ({ reason }, ctx) => {
    const isFirstRun =
      ctx.mode === "tui" && reason === "startup" && !pi.child && !pi.getSettings().lastChangelogVersion;
    if (isFirstRun) for (const text of (await load()).describeUnloaded(pi)) ctx.ui.notify(text);
  });
}
