import type { ExtensionUI } from "atomic-agent/plugin";
import { Dialog, ScrollPane, sanitize, useTick, wrap } from "atomic-agent/ui";
import { type ReactNode, useMemo, useState } from "react";
import type { Job } from "./job.ts";

const REFRESH_MS = 250;

export function showLog(job: Job, ui: ExtensionUI): Promise<unknown> {
  return ui.custom(() => <LogScreen job={job} />, { fullscreen: true });
}

function LogScreen({ job }: { job: Job }): ReactNode {
  useTick(REFRESH_MS);
  const { log } = job;
  const rows = useMemo(() => {
    // Dev servers clear the screen by printing blank lines.
    const text = sanitize(log).replace(/\n{3,}/g, "\n\n");
    return (width: number) => wrap(text.trimEnd() || "(no output)", width);
  }, [log]);
  // It follows the output until the user scrolls.
  const [top, setTop] = useState<number>();
  const keys = [{ key: "f", label: "follow", run: () => setTop(undefined) }];
  return (
    <Dialog title={job.process.command} aside={`job ${job.id} · ${job.status}`} keys={keys}>
      <ScrollPane rows={rows} top={top ?? Number.MAX_SAFE_INTEGER} onScroll={setTop} indent />
    </Dialog>
  );
}
