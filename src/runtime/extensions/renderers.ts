import type { View } from "./api/components.ts";
import type * as api from "./api/renderers.ts";
import type { Extension } from "./extension.ts";
import type { Registry } from "./registry.ts";

/** Finds who draws what. A renderer that throws is reported once and gives undefined, so the usual drawing is used. */
export class Renderers {
  private readonly reported = new WeakSet<object>();

  constructor(private readonly registry: Registry) {}

  forMessage(customType: string): api.MessageRenderer | undefined {
    const owner = this.registry.active.find((extension) => extension.messageRenderers.has(customType));
    return owner && this.guardedView(owner, owner.messageRenderers.get(customType));
  }

  forEntry(customType: string): api.EntryRenderer | undefined {
    const owner = this.registry.active.find((extension) => extension.entryRenderers.has(customType));
    return owner && this.guardedView(owner, owner.entryRenderers.get(customType));
  }

  /** Every transformer of a surface as one, in load order. Undefined if it has none. */
  forMarkdown(surface: api.MarkdownSurface): api.MarkdownTransformer | undefined {
    const chain = this.registry.active.flatMap((owner) =>
      owner.markdown?.surfaces.includes(surface) ? { owner, transform: owner.markdown.transform } : [],
    );
    if (chain.length === 0) return undefined;
    return (markdown, context) =>
      chain.reduce(
        (text, { owner, transform }) => String(this.attempt(owner, transform, () => transform(text, context)) ?? text),
        markdown,
      );
  }

  forTool(toolName: string): api.ToolRenderers | undefined {
    const resolvers = this.registry.active.flatMap((owner) =>
      owner.toolRenderers.map((resolve) => ({ owner, resolve })),
    );
    const from = (index: number): api.ToolRenderers | undefined => {
      const resolver = resolvers[index];
      if (!resolver) {
        const owner = this.registry.active.find((extension) => extension.tools.has(toolName));
        return owner && this.guardedTool(owner, owner.tools.get(toolName)?.definition);
      }
      const { owner, resolve } = resolver;
      const chosen = this.attempt(owner, resolve, () => resolve(toolName, () => from(index + 1)));
      return this.guardedTool(owner, chosen);
    };
    return from(0);
  }

  private guardedTool(owner: Extension, renderers: api.ToolRenderers | undefined): api.ToolRenderers | undefined {
    if (!renderers?.renderCall && !renderers?.renderResult) return undefined;
    return {
      renderCall: this.guardedView(owner, renderers.renderCall, renderers),
      renderResult: this.guardedView(owner, renderers.renderResult, renderers),
      renderShell: renderers.renderShell,
    };
  }

  private guardedView<Args extends unknown[]>(
    owner: Extension,
    render: ((...args: Args) => View | undefined) | undefined,
    receiver?: object,
  ): ((...args: Args) => View | undefined) | undefined {
    return render && ((...args) => this.attempt(owner, render, () => checkView(render.apply(receiver, args))));
  }

  private attempt<Result>(owner: Extension, renderer: object, draw: () => Result): Result | undefined {
    try {
      return draw();
    } catch (error) {
      // Reporting draws a notice, which must not happen in the middle of drawing.
      if (!this.reported.has(renderer)) queueMicrotask(() => owner.report("render", error));
      this.reported.add(renderer);
      return undefined;
    }
  }
}

/** Checked here, where it is still known whose renderer it is. */
function checkView(view: View | undefined): View | undefined {
  if (!view || (view instanceof Object && ("render" in view || "$$typeof" in view))) return view;
  throw new TypeError("A renderer must return a React element, or an object with a render(width) method.");
}
