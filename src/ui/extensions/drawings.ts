// Calls extensions' renderers for the transcript, and keeps the views that they return.

import { Memo } from "../../platform/memo.ts";
import type { Line } from "../../render/text/line.ts";
import type { View as ExtensionView } from "../../runtime/extensions/api/components.ts";
import type { ToolRenderContext, ToolRenderers } from "../../runtime/extensions/api/renderers.ts";
import type { Renderers as ExtensionRenderers } from "../../runtime/extensions/renderers.ts";
import type { Renderers, ToolCallState, ToolDrawing } from "../transcript/renderers.ts";
import { type MountedView, remount } from "./views/mount.ts";
import type { MountContext } from "./views/mount-context.ts";

interface DrawingHost extends MountContext {
  extensions(): { renderers: ExtensionRenderers };
  cwd(): string;
}

/** The transcript has no lower edge. Ink wants a number, and does nothing with it. */
const UNBOUNDED_ROWS = 10_000;

/** The view that one renderer last returned. The renderer is called again only when what it draws has changed. */
class RendererSlot {
  content: ExtensionView | undefined;
  private view: MountedView | undefined;
  private drawnFor = new Memo<void>();
  private broken = false;

  constructor(private readonly context: MountContext) {}

  /** Undefined if the renderer declined or its view threw. */
  draw(inputs: readonly unknown[], render: () => ExtensionView | undefined, width: number): Line[] | undefined {
    if (this.broken) return undefined;
    this.drawnFor.get(inputs, () => {
      this.content = render();
      this.view = remount(this.view, this.content, { ...this.context, failed: (error) => this.fail(error) });
    });
    const rows = this.view?.render(width, UNBOUNDED_ROWS);
    return this.broken ? undefined : rows?.map((text) => ({ text }));
  }

  release(): void {
    this.view?.dispose();
    this.view = this.content = undefined;
    this.drawnFor = new Memo();
  }

  private fail(error: unknown): void {
    this.broken = true;
    this.context.failed(error);
  }
}

export function transcriptRenderers(host: DrawingHost): Renderers {
  return {
    forTool(name, changed) {
      const renderers = host.extensions().renderers.forTool(name);
      return renderers && toolDrawing(renderers, { ...host, changed });
    },
    forItem(item, changed) {
      const { renderers } = host.extensions();
      const render =
        "role" in item
          ? renderers.forMessage(item.customType)?.bind(undefined, item)
          : renderers.forEntry(item.customType)?.bind(undefined, item);
      if (!render) return undefined;
      const slot = new RendererSlot({ ...host, changed });
      return {
        draw: (expanded, width) => slot.draw([expanded], () => render({ expanded }, host.theme), width),
        release: () => slot.release(),
      };
    },
    forMarkdown: (surface) => host.extensions().renderers.forMarkdown(surface),
  };
}

function toolDrawing({ renderCall, renderResult, renderShell }: ToolRenderers, host: DrawingHost): ToolDrawing {
  const { theme, keys } = host;
  const [callSlot, resultSlot] = [new RendererSlot(host), new RendererSlot(host)];
  const state = {};
  let invalidations = 0;

  const renderContext = (call: ToolCallState, expanded: boolean, slot: RendererSlot): ToolRenderContext => ({
    args: call.args,
    toolCallId: call.id,
    state,
    lastComponent: slot.content,
    cwd: host.cwd(),
    executionStarted: call.phase === "running" || call.phase === "done",
    argsComplete: call.phase !== "writing",
    isPartial: call.phase !== "done",
    isError: call.isError ?? false,
    expanded,
    keyText: (action) => keys.text(action),
    keyHint: (action, description) => `${theme.fg("dim", keys.text(action))} ${theme.fg("muted", description)}`,
    invalidate() {
      invalidations++;
      host.changed();
    },
  });

  return {
    framed: renderShell === "self",
    draw(call, expanded, width) {
      const { args, result, phase } = call;
      // Until the arguments are whole there are none, and few renderers are ready for that.
      if (phase === "writing") return {};
      const draw = (
        slot: RendererSlot,
        render: (context: ToolRenderContext) => ExtensionView | undefined,
      ): Line[] | undefined =>
        slot.draw([call, expanded, invalidations], () => render(renderContext(call, expanded, slot)), width);
      const options = { expanded, isPartial: phase !== "done" };
      return {
        title: draw(callSlot, (context) => renderCall?.(args, theme, context)),
        body: result && draw(resultSlot, (context) => renderResult?.(result, options, theme, context)),
      };
    },
    release() {
      callSlot.release();
      resultSlot.release();
    },
  };
}
