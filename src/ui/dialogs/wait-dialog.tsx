import type { ReactNode } from "react";
import { formatDuration } from "../../render/format.ts";
import { Dialog, Line } from "../kit/dialog.tsx";
import { useTheme, useTick } from "../kit/host.ts";
import { type DialogHost, openDialog } from "./open-dialog.ts";

const TICK_MS = 1_000;

/** Shows a timer while `work` runs. Closing it aborts the work, and resolves undefined. */
export function whileWaiting<Result>(
  host: DialogHost,
  title: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const controller = new AbortController();
  return openDialog<Result>(host, (done, fail) => {
    work(controller.signal).then(done, fail);
    return <WaitDialog title={title} startedAt={performance.now()} />;
  }).finally(() => controller.abort());
}

function WaitDialog({ title, startedAt }: { title: string; startedAt: number }): ReactNode {
  useTick(TICK_MS);
  const elapsed = performance.now() - startedAt;
  return (
    <Dialog title={title}>
      <Line indent>{useTheme().fg("muted", `Working… ${elapsed < TICK_MS ? "" : formatDuration(elapsed)}`)}</Line>
    </Dialog>
  );
}
