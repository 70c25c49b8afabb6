import { abbreviateHome } from "../../../platform/paths.ts";
import { formatCount } from "../../../render/format.ts";
import { sanitizeLine, sanitizeStyledRow } from "../../../render/sanitize.ts";
import { sliceColumns, spread, textWidth, truncate } from "../../../render/text/width.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import type { ThemeToken } from "../../../render/theme/tokens.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { FooterData } from "../../../runtime/extensions/api/components.ts";
import type { View } from "../../screen/view.ts";
import { dotted, GUTTER_WIDTH, INDENT } from "../../widgets/rows.ts";
import { GitBranch } from "./git-branch.ts";
import { OutputSpeed } from "./output-speed.ts";

const CONTEXT_WARNING_PERCENT = 70;
const CONTEXT_ALARM_PERCENT = 90;
const MIN_PATH_WIDTH = 12;

/** Where the session is, what it talks to, and what it has used. It reads only running totals, whatever their size. */
export class Footer implements View {
  readonly isCached = true;
  readonly branch = new GitBranch();
  readonly speed = new OutputSpeed();
  readonly statuses = new Map<string, string>();
  /** What an extension's footer is given. */
  readonly data: FooterData = {
    getGitBranch: () => this.branch.name,
    getExtensionStatuses: () => this.statuses,
    onBranchChange: (listener) => this.branch.changed.subscribe(listener),
  };

  constructor(
    private readonly theme: Theme,
    private readonly session: () => AgentSession,
  ) {}

  render(columns: number): string[] {
    const width = Math.max(1, columns - GUTTER_WIDTH - 1);
    const model = this.model();
    const statuses = [...this.statuses.values()].map((status) => sanitizeStyledRow(status.replaceAll("\n", " ")));
    const rows = [
      spread(this.place(width - textWidth(model) - 2), model, width),
      spread(this.spending(), this.context(), width),
      ...(statuses.length > 0 ? [truncate(this.theme.fg("muted", dotted(this.theme, statuses)), width)] : []),
    ];
    return rows.map((row) => INDENT + row);
  }

  /** The path gives way from its start, since its end is what tells projects apart. */
  private place(width: number): string {
    const { cwd, sessionName } = this.session();
    const theme = this.theme;
    const details = [this.branch.name, sessionName].map((text) => theme.fg("muted", sanitizeLine(text ?? "")));
    const rest = dotted(theme, details);
    const path = sanitizeLine(abbreviateHome(cwd));
    const excess = textWidth(path) - Math.max(MIN_PATH_WIDTH, width - (rest ? textWidth(rest) + 3 : 0));
    return dotted(theme, [theme.fg("dim", excess > 0 ? `…${sliceColumns(path, excess + 1)}` : path), rest]);
  }

  private model(): string {
    const { model, thinkingLevel } = this.session();
    const theme = this.theme;
    if (!model) return theme.fg("warning", "no model · /login");
    const level =
      thinkingLevel === "off"
        ? theme.fg("dim", "thinking off")
        : theme.getThinkingBorderColor(thinkingLevel)(thinkingLevel);
    return dotted(theme, [theme.fg("muted", sanitizeLine(model.id)), model.reasoning && level]);
  }

  private spending(): string {
    const { sessionManager, model } = this.session();
    const { tokens, cost, costUnknown } = sessionManager.totals;
    const sent = tokens.input + tokens.cacheRead + tokens.cacheWrite;
    const speed = model && this.speed.tokensPerSecond(model.id);
    const parts = [
      tokens.total > 0 && `↑${formatCount(sent)} ↓${formatCount(tokens.output)}`,
      tokens.cacheRead + tokens.cacheWrite > 0 && `${Math.floor((100 * tokens.cacheRead) / sent)}% cached`,
      cost > 0 && `$${cost.toFixed(cost < 1 ? 3 : 2)}${costUnknown ? " + unknown" : ""}`,
      speed && `${formatCount(speed)} tok/s`,
    ];
    return this.theme.fg("dim", parts.filter(Boolean).join(" · "));
  }

  private context(): string {
    const usage = this.session().getContextUsage();
    if (!usage) return "";
    const { tokens, estimatedTokens = 0, contextWindow } = usage;
    const percent = (100 * (tokens ?? estimatedTokens)) / contextWindow;
    return this.theme.fg(contextColor(percent), `${Math.round(percent)}% of ${formatCount(contextWindow)} context`);
  }
}

function contextColor(percent: number): ThemeToken {
  if (percent >= CONTEXT_ALARM_PERCENT) return "error";
  return percent >= CONTEXT_WARNING_PERCENT ? "warning" : "dim";
}
