import { createElement, type ReactNode } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { InkView } from "../kit/ink-view.tsx";
import type { View } from "../screen/view.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { ViewContext } from "../widgets/view-context.ts";

export interface DialogHost extends ViewContext {
  readonly terminal: Terminal;
  readonly present: (view: View) => () => void;
}

/** What `showDialog` adds to a dialog's own props. `host` is for the dialogs that it opens in turn. */
export interface Opened<Result> {
  host: DialogHost;
  done(result: Result): void;
}

export function showDialog<Props extends Opened<never>>(
  host: DialogHost,
  component: (props: Props) => ReactNode,
  props: Omit<Props, keyof Opened<never>>,
  options?: DialogOptions,
): Promise<Parameters<Props["done"]>[0] | undefined> {
  return openDialog(host, (done) => createElement(component, { ...props, host, done } as unknown as Props), options);
}

/** Shows a dialog in the editor's place. It resolves undefined if it is cancelled, aborted or timed out. */
export function openDialog<Result>(
  host: DialogHost,
  create: (done: (result: Result | undefined) => void, fail: (error: unknown) => void) => ReactNode,
  { signal, timeout }: DialogOptions = {},
): Promise<Result | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  const done = (result: Result | undefined): void => {
    remove();
    resolve(result);
  };
  const close = (): void => done(undefined);
  const dialog = { close, deadline: timeout ? Date.now() + timeout : undefined };
  const context = { ...host, dialog, changed: host.requestRender, failed: reject };
  const remove = host.present(new InkView(create(done, reject), context));
  const timer = timeout ? setTimeout(close, timeout) : undefined;
  signal?.addEventListener("abort", close);
  return promise.finally(() => {
    signal?.removeEventListener("abort", close);
    clearTimeout(timer);
    remove();
  });
}
