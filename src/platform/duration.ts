const UNIT_MS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };

const DURATION = /^(\d*\.?\d+) ?(ms|s|m|h)$/i;

/** The milliseconds in a time such as "90s" or "1.5 h"; undefined for any other text. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = DURATION.exec(text) ?? [];
  const unitMs = UNIT_MS[unit.toLowerCase()];
  return unitMs && Math.round(Number(amount) * unitMs);
}
