/** The colours that every theme file names. */
export const REQUIRED_TOKENS = [
  ...(["accent", "border", "borderAccent", "borderMuted", "success", "error", "warning"] as const),
  ...(["muted", "dim", "text", "thinkingText", "selectedBg", "bashMode"] as const),
  ...(["userMessageBg", "userMessageText", "customMessageBg", "customMessageText", "customMessageLabel"] as const),
  ...(["toolPendingBg", "toolSuccessBg", "toolErrorBg", "toolTitle", "toolOutput"] as const),
  ...(["toolDiffAdded", "toolDiffRemoved", "toolDiffContext"] as const),
  ...(["mdHeading", "mdLink", "mdLinkUrl", "mdCode", "mdCodeBlock", "mdCodeBlockBorder"] as const),
  ...(["mdQuote", "mdQuoteBorder", "mdHr", "mdListBullet"] as const),
  ...(["syntaxComment", "syntaxKeyword", "syntaxFunction", "syntaxVariable", "syntaxString"] as const),
  ...(["syntaxNumber", "syntaxType", "syntaxOperator", "syntaxPunctuation"] as const),
  ...(["thinkingOff", "thinkingMinimal", "thinkingLow", "thinkingMedium", "thinkingHigh", "thinkingXhigh"] as const),
] as const;

/** The colours that a file may leave out, and what stands in for each. */
export const FALLBACK_TOKENS = {
  thinkingMax: "thinkingXhigh",
  scrollbarTrack: "muted",
  scrollbarThumb: "text",
  searchMatchBg: "selectedBg",
  searchMatchText: "text",
} as const;

export type ThemeToken = (typeof REQUIRED_TOKENS)[number] | keyof typeof FALLBACK_TOKENS;
