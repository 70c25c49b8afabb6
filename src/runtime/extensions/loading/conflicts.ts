import type { Diagnostic } from "../../../platform/errors.ts";
import type { Extension } from "../extension.ts";

type NameKind = "tools" | "flags" | "commands" | "shortcuts";

interface Clash {
  kind: NameKind;
  name: string;
  rival: Extension;
}

const LABELS: Record<NameKind, string> = {
  tools: "the tool ",
  flags: "the flag --",
  commands: "the command /",
  shortcuts: "the shortcut ",
};

export interface Admission {
  admitted: boolean;
  diagnostics: Diagnostic[];
}

/** Whether a newly loaded extension can join those before it. */
export function judgeNewcomer(newcomer: Extension, earlier: readonly Extension[]): Admission {
  const { path } = newcomer;
  const describe = ({ kind, name, rival }: Clash): string => `${rival.path} also registers ${LABELS[kind]}${name}.`;
  if (newcomer.bundled) {
    return { admitted: clashes(newcomer, earlier, ["tools", "commands", "flags"]).length === 0, diagnostics: [] };
  }
  const [fatal] = clashes(newcomer, earlier, ["tools", "flags"]);
  if (fatal) {
    const message = `Extension ${path} failed to load: ${describe(fatal)} Remove one of the two, or rename it.`;
    return { admitted: false, diagnostics: [{ type: "error", path, message }] };
  }
  const diagnostics = clashes(newcomer, earlier, ["shortcuts"]).map(
    (clash): Diagnostic => ({ type: "warning", path, message: `${describe(clash)} The one in ${path} is used.` }),
  );
  return { admitted: true, diagnostics };
}

function clashes(newcomer: Extension, earlier: readonly Extension[], kinds: NameKind[]): Clash[] {
  return kinds.flatMap((kind) =>
    [...newcomer[kind].keys()].flatMap((name) =>
      earlier.filter((rival) => rival[kind].has(name)).map((rival) => ({ kind, name, rival })),
    ),
  );
}
