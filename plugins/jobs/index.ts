// Jobs: commands that go on while the model works. docs/jobs.md is the guide.

import { type ExtensionAPI, textResult } from "atomic-agent/plugin";
import { jobParameters, perform } from "./actions.ts";
import { Jobs, NOTICE_TYPE } from "./jobs.ts";
import { renderNotice } from "./views.ts";

export default function backgroundJobs(pi: ExtensionAPI): void {
  let jobs: Jobs | undefined;
  pi.on("session_start", (_event, ctx) => {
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
    parameters: jobParameters,
    execute: async (_id, input, signal) => textResult(await perform(input, jobs?.all ?? [], signal)),
  });
  pi.registerShortcut("ctrl+x b", {
    description: "Background the running command",
    handler(ctx) {
      if (!jobs?.attached.size) ctx.ui.notify("No command of the model's is running.");
      for (const detach of jobs?.attached ?? []) detach();
    },
  });
  pi.registerMessageRenderer(NOTICE_TYPE, renderNotice);
}
