// What a model's id tells of its generation. It fills in where the catalogue says nothing.

/** An alias or a code name follows the newest generation. */
const NEWEST = Number.POSITIVE_INFINITY;

/** The version in an id such as `us.anthropic.claude-opus-4-7`, `claude-3.5-haiku` or `claude-opus-4-20250514`. */
export function claudeVersion(id: string): number | undefined {
  if (/claude-[a-z]+-latest/i.test(id)) return NEWEST;
  return versionIn(id, /claude-(?:[a-z]+-)?(\d)(?:[.-](\d)(?!\d))?/i);
}

export function gptVersion(id: string): number | undefined {
  return versionIn(id, /gpt-(\d)(?!\d)(?:\.(\d))?/i);
}

export function geminiVersion(id: string): number | undefined {
  return versionIn(id, /gemini-(\d+)(?:\.(\d))?/i) ?? (/gemini-/i.test(id) ? NEWEST : undefined);
}

export function isClaude(id: string): boolean {
  return /claude/i.test(id);
}

/** Fable, Mythos, and Opus and Sonnet from 5.5 on, reject a request to stop thinking. */
export function claudeAlwaysThinks(id: string): boolean {
  return /fable|mythos/i.test(id) || (/opus|sonnet/i.test(id) && (claudeVersion(id) ?? 0) >= 5.5);
}

/** Pro never had the level "minimal". Flash, but not Flash-Lite, lost it at 3.7. */
export function geminiThinksMinimally(id: string): boolean {
  return id.includes("-lite") || (!id.includes("-pro") && (geminiVersion(id) ?? 0) < 3.7);
}

function versionIn(id: string, pattern: RegExp): number | undefined {
  const match = pattern.exec(id);
  return match ? Number(`${match[1]}.${match[2] ?? 0}`) : undefined;
}
