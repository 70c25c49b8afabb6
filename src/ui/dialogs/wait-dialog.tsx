import { formatDuration } from "../../render/format.ts";
import { INDENT } from "../widgets/rows.ts";
import { type DialogHost, openDialog } from "./dialog.tsx";
import { Rows } from "./panel.tsx";

const TICK_MS = 1_000;

/** Shows a timer while `work` runs. Closing it aborts the work, and resolves undefined. */
export function whileWaiting<Result>(
  host: DialogHost,
  title: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  return openDialog<Result>(host, ({ done, fail, redraw, theme }) => {
    const controller = new AbortController();
    const ticker = setInterval(redraw, TICK_MS);
    const startedAt = performance.now();
    work(controller.signal).then(done, fail);
    return {
      title,
      hints: [],
      body() {
        const elapsed = performance.now() - startedAt;
        return (
          <Rows rows={[INDENT + theme.fg("muted", `Working… ${elapsed < TICK_MS ? "" : formatDuration(elapsed)}`)]} />
        );
      },
      handleInput() {},
      dispose() {
        clearInterval(ticker);
        controller.abort();
      },
    };
  });
}
