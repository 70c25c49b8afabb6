import type { ToolInput } from "../../../tools/tool.ts";

/** `input` once for each path. What a guard changes in it, other than a `path` that was filled in, reaches the tool. */
export function* oncePerPath(input: ToolInput, paths: readonly string[]): Generator<ToolInput> {
  if (paths.length === 0) yield input;
  for (const path of new Set(paths)) {
    if (path === input.path) {
      yield input;
      continue;
    }
    const shown = { ...input, path };
    yield shown;
    const { path: _filledIn, ...rest } = shown;
    Object.assign(input, rest);
  }
}
