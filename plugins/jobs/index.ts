// Jobs: commands that go on while the model works. docs/jobs.md is the guide.

import { type ExtensionAPI, type ExtensionContext, textResult } from "atomic-agent/plugin";
import { Jobs, NOTICE_TYPE } from "./jobs.ts";
import { parameters } from "./parameters.ts";
import { renderNotice } from "./views.ts";

export default function (pi: ExtensionAPI): void {
  let jobs: Jobs | undefined;
  pi.on("session_start", (_event, ctx: ExtensionContext) => {
    jobs ??= new Jobs(pi, ctx);
  });
  pi.wrapShell((operations, toolCallId) => jobs?.wrap(operations, toolCallId) ?? operations);
  pi.registerTool({
    name: "job",
    label: "job",
    kind: "control",
    description:
      "Work with a command that bash started in the background. output gives what is new. wait returns when it exits or prints `pattern` (a regex), or after `timeout` seconds (300). input sends `text` as a line. `id` is optional if there is one job.",
    summary: "{action: list|output|wait|input|stop, id?, pattern?, text?} For background commands.",
    parameters,
    execute: async (_id, input, signal) =>
      textResult(await (await import("./actions.ts")).perform(input, jobs?.all ?? [], signal)),
  });
  pi.registerShortcut("ctrl+x b", {
    description: "Background the running command",
    handler(ctx) {
      if (!jobs?.detachRunning()) ctx.ui.notify("No command of the model's is running.");
    },
  });
  pi.registerMessageRenderer(NOTICE_TYPE, renderNotice);
}
