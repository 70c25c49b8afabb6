// Calls extensions' renderers for the transcript, and keeps the views that they return.

import type { View as ExtensionView } from "../../runtime/extensions/api/components.ts";
import type { ToolRenderContext, ToolRenderers } from "../../runtime/extensions/api/renderers.ts";
import type { Renderers as ExtensionRenderers } from "../../runtime/extensions/renderers.ts";
import type { ItemDrawing, Renderers, ToolDrawing } from "../transcript/renderers.ts";
import type { ToolCallState } from "../transcript/tools/call-state.ts";
import { type MountedView, remount } from "./views/mount.ts";
import type { MountContext } from "./views/mount-context.ts";

export interface DrawingHost {
  renderers(): Pick<ExtensionRenderers, "forTool" | "forMessage" | "forEntry" | "forMarkdown">;
  mountContext(changed: () => void): MountContext;
  cwd(): string;
  keyText(action: string): string;
}

/** The transcript has no lower edge. Ink wants a number, and does nothing with it. */
const UNBOUNDED_ROWS = 10_000;

/** The view that one renderer last returned. The renderer is called again only when what it draws has changed. */
class RendererSlot {
  content: ExtensionView | undefined;
  readonly #context: MountContext;
  #view: MountedView | undefined;
  #drawnFor: readonly unknown[] | undefined;
  #broken = false;

  constructor(context: MountContext) {
    const failed = (error: unknown): void => {
      this.#broken = true;
      context.failed(error);
    };
    this.#context = { ...context, failed };
  }

  /** Undefined if the renderer declined or its view threw. */
  draw(
    inputs: readonly unknown[],
    render: () => ExtensionView | undefined,
    width: number,
  ): readonly string[] | undefined {
    if (!this.#broken && !this.#drawnFor?.every((input, index) => input === inputs[index])) {
      this.#drawnFor = inputs;
      this.content = render();
      this.#view = remount(this.#view, this.content, this.#context);
    }
    const rows = this.#broken ? undefined : this.#view?.render(width, UNBOUNDED_ROWS);
    return this.#broken ? undefined : rows;
  }

  release(): void {
    this.#view?.dispose();
    this.#view = this.content = this.#drawnFor = undefined;
  }
}

export function transcriptRenderers(host: DrawingHost): Renderers {
  function item(
    render: (expanded: boolean, context: MountContext) => ExtensionView | undefined,
    changed: () => void,
  ): ItemDrawing {
    const context = host.mountContext(changed);
    const slot = new RendererSlot(context);
    return {
      draw: (expanded, width) => slot.draw([expanded], () => render(expanded, context), width),
      release: () => slot.release(),
    };
  }
  return {
    forTool(name, changed) {
      const renderers = host.renderers().forTool(name);
      return renderers && toolDrawing(renderers, host, changed);
    },
    forMessage(message, changed) {
      const render = host.renderers().forMessage(message.customType);
      return render && item((expanded, { theme }) => render(message, { expanded }, theme), changed);
    },
    forEntry(entry, changed) {
      const render = host.renderers().forEntry(entry.customType);
      return render && item((expanded, { theme }) => render(entry, { expanded }, theme), changed);
    },
    forMarkdown: (surface) => host.renderers().forMarkdown(surface),
  };
}

function toolDrawing(
  { renderCall, renderResult, renderShell }: ToolRenderers,
  host: DrawingHost,
  changed: () => void,
): ToolDrawing {
  const context = host.mountContext(changed);
  const { theme } = context;
  const [callSlot, resultSlot] = [new RendererSlot(context), new RendererSlot(context)];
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
    keyText: host.keyText,
    keyHint: (action, description) => `${theme.fg("dim", host.keyText(action))} ${theme.fg("muted", description)}`,
    invalidate() {
      invalidations++;
      changed();
    },
  });

  return {
    framed: renderShell === "self",
    drawCall(call, expanded, width) {
      // Until the arguments are whole there are none, and few renderers are ready for that.
      if (call.phase === "writing") return undefined;
      const render = (): ExtensionView | undefined =>
        renderCall?.(call.args, theme, renderContext(call, expanded, callSlot));
      return callSlot.draw([call, expanded, invalidations], render, width);
    },
    drawResult(call, expanded, width) {
      const { result } = call;
      if (!result) return undefined;
      const options = { expanded, isPartial: call.phase !== "done" };
      const render = (): ExtensionView | undefined =>
        renderResult?.(result, options, theme, renderContext(call, expanded, resultSlot));
      return resultSlot.draw([call, expanded, invalidations], render, width);
    },
    release() {
      callSlot.release();
      resultSlot.release();
    },
  };
}
