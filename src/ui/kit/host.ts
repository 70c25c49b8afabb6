// What joins the kit's components to the view that they are mounted in.

import { type DOMElement, measureElement } from "ink";
import {
  createContext,
  type RefObject,
  use,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useReducer,
  useRef,
  useState,
} from "react";
import type { Theme } from "../../render/theme/theme.ts";
import { openInEditor } from "../editor/external-editor.ts";
import { globals } from "../extensions/globals.ts";
import type { MountContext } from "../extensions/views/mount-context.ts";
import { isActionId } from "../keys/actions.ts";
import type { InputEvent, MouseEvent } from "../terminal/input-event.ts";

export interface Size {
  width: number;
  height: number;
}

/** The order in which components are offered an event. The first to take it ends the round. */
export const INPUT_ORDER = ["dialog", "pane", "list", "field", "rest"] as const;
export type InputRank = (typeof INPUT_ORDER)[number];

export interface InputHandler {
  rank: InputRank;
  /** True if it took the event. */
  handle(event: InputEvent): boolean;
}

export interface Host extends MountContext, Size {
  handlers: Set<InputHandler>;
  /** Run after each layout. Each says whether its box has a new size. */
  measurers: Set<() => boolean>;
}

export const HostContext = createContext<Host | undefined>(undefined);

export function useHost(): Host {
  const host = use(HostContext);
  if (!host) throw new Error("The components of atomic-agent/ui work only in a view that is given to ctx.ui.");
  return host;
}

/** The live theme. The component is drawn again when it changes. */
export function useTheme(): Theme {
  return use(HostContext)?.theme ?? globals().theme;
}

/** Gives a function that opens a file in the user's editor, and resolves when that has closed. */
export function useExternalEditor(): (path: string, line?: number) => Promise<unknown> {
  const { terminal, settings } = useHost();
  return (path, line) => openInEditor(terminal, path, settings().externalEditor, line);
}

/** Gives a function that draws the component again, for state that lives outside React. */
export function useRedraw(): () => void {
  return useReducer((count: number) => count + 1, 0)[1];
}

/** Draws the component again every `ms`. */
export function useTick(ms: number | undefined): void {
  const redraw = useRedraw();
  useEffect(() => {
    const timer = ms ? setInterval(redraw, ms).unref() : undefined;
    return () => clearInterval(timer);
  }, [ms, redraw]);
}

/** A ref for a `Box`, and the size that layout gave it. Until then it is taken to be as wide as the view. */
export function useBox(): Partial<Size> & { ref: RefObject<DOMElement | null>; width: number } {
  const { measurers, width } = useHost();
  const ref = useRef<DOMElement>(null);
  const [size, setSize] = useState<Size>();
  const measure = useEffectEvent(() => {
    const now = ref.current && measureElement(ref.current);
    if (!now || (now.width === size?.width && now.height === size.height)) return false;
    setSize({ width: now.width, height: now.height });
    return true;
  });
  useLayoutEffect(() => register(measurers, () => measure()), [measurers]);
  return { ref, width, ...size };
}

export function useEvents(rank: InputRank, handler: InputHandler["handle"]): void {
  const { handlers } = useHost();
  const handle = useEffectEvent(handler);
  useLayoutEffect(() => register(handlers, { rank, handle: (event) => handle(event) }), [handlers, rank]);
}

/** Gets the mouse events inside a box, with `y` counted from its top. */
export function useMouse(ref: RefObject<DOMElement | null>, handler: (event: MouseEvent) => boolean): void {
  useEvents("list", (event) => {
    if (event.type !== "mouse" || !ref.current) return false;
    const { x, y, width, height } = measureElement(ref.current);
    const inside = event.x >= x && event.x < x + width && event.y >= y && event.y < y + height;
    return inside && handler({ ...event, y: event.y - y });
  });
}

export interface KeyBinding {
  /** A key such as "ctrl+r", or an action such as "tui.select.confirm", which follows the user's bindings. */
  key: string | readonly string[];
  /** Shown among a dialog's hints. */
  label?: string;
  /** `nth` says which of several keys was pressed. Without `run` it is only a hint. */
  run?(nth: number): unknown;
}

/** A false entry is skipped, so that a binding can have a condition. */
export type KeyBindings = readonly (KeyBinding | false | undefined)[];

export function useKeys(bindings: KeyBindings, rank: InputRank = "dialog"): void {
  const { keys, failed } = useHost();
  useEvents(rank, (event) => {
    if (event.type !== "key") return false;
    const active = bindings.filter((binding) => !!binding).filter(({ run }) => run);
    const name = keys.find(event.key, active.flatMap(({ key }) => key).filter(isActionId)) ?? event.key;
    const binding = active.find(({ key }) => [key].flat().includes(name));
    if (binding?.run) Promise.try(binding.run, [binding.key].flat().indexOf(name)).catch(failed);
    return binding !== undefined;
  });
}

function register<Member>(set: Set<Member>, member: Member): () => void {
  set.add(member);
  return () => set.delete(member);
}
