// Splits a context into what is to be compacted and what stays, and works out how small the first must become.

import type { SecretMasker } from "../../platform/secrets/masker.ts";
import { textOf } from "../../providers/messages.ts";
import { toLlmMessage } from "../session/messages.ts";
import type { ContextItem, ProjectedContext } from "../session/projection.ts";
import { estimateContext, estimateFixed, indexOfLastTokens, type Limits } from "./context-size.ts";
import { chooseTail, type Tail } from "./tail.ts";
import type { CompactionReason } from "./types.ts";
import { protectLines } from "./verbatim/protection.ts";
import { buildRegion, divideLongUserLines, type Region, regionTokens, survivors } from "./verbatim/region.ts";

interface CompactionRequest {
  reason: CompactionReason;
  /** What the user wants kept. */
  focus?: string;
  limits: Limits;
  tokensBefore: number;
}

export interface Preparation extends CompactionRequest {
  /** All that the model sees, but for the system prompt and the tools. */
  items: readonly ContextItem[];
  tail: Tail;
  /** The items before the tail. */
  older: readonly ContextItem[];
  /** Those that are not pinned, as lines. */
  region: Region;
  protectedLines: ReadonlySet<number>;
  /** The size at which the region leaves half of the budget free. */
  targetTokens: number;
  /** What the work in hand is about. */
  query: string;
  /** Compacting would free anything at all. */
  possible: boolean;
  /** It would free enough that the next turn need not do it again. */
  worthwhile: boolean;
}

// Shares of the budget.
const TARGET_SHARE = 0.5;
const USER_TEXT_SHARE = 0.25;
const TAIL_SHARE = 0.25;
const WORTHWHILE_SHARE = 0.1;
/** Four characters to a token is far out for digits and for Chinese, though no further than this. */
const MAX_DENSITY = 4;
/** An overflow shows that the estimate is wrong, but not by how much, and the request gets only one more try. */
const OVERFLOW_DENSITY = 2;
/** Only an imported history is longer. */
const MOST_WINDOWS_IN_LINES = 4;
/** For the sentences that introduce the compacted text. */
const LEAD_IN_TOKENS = 80;

export function prepare(context: ProjectedContext, request: CompactionRequest, secrets: SecretMasker): Preparation {
  const { limits, reason, tokensBefore } = request;
  const estimate = estimateContext(context);
  const real =
    reason === "overflow" ? Math.max(tokensBefore, limits.window, OVERFLOW_DENSITY * estimate) : tokensBefore;
  // In estimated tokens, so shrunk by as much as the estimate has proved too low.
  const budget = limits.budget / Math.min(MAX_DENSITY, Math.max(1, real / Math.max(1, estimate)));
  const fixed = estimateFixed(context) + LEAD_IN_TOKENS;
  const { pinned } = context;
  const items = itemsAsSent(context, secrets);
  const messages = items.map(({ message }) => message);
  const query =
    request.focus ?? limits.query ?? textOf(messages.findLast((message) => message.role === "user")?.content ?? "");
  // A server that refuses a context which seemed to fit has a smaller window than we were told.
  const results = TAIL_SHARE * (reason === "overflow" ? Math.min(budget, estimate) : budget);

  function splitAt(wanted: number): Preparation {
    const tail = chooseTail(items, wanted, { results, total: (1 - USER_TEXT_SHARE) * limits.budget - fixed, pinned });
    const userTokens = Math.min(USER_TEXT_SHARE * budget, limits.window - fixed - tail.tokens);
    const older = items.slice(0, tail.start);
    const unpinned = older.filter(({ entry }) => !pinned.has(entry.id));
    const region = divideLongUserLines(buildRegion(unpinned, MOST_WINDOWS_IN_LINES * limits.window), userTokens / 2);
    const protectedLines = protectLines(region, userTokens);

    const smallest = regionTokens(survivors(region, region.keys(), protectedLines));
    const floor = fixed + smallest + tail.tokens;
    const possible = smallest < regionTokens(region) || tail.cuts.length > 0;
    const gainsRoom =
      floor <= limits.budget || estimate > limits.window || estimate - floor > WORTHWHILE_SHARE * budget;
    const worthwhile = possible && gainsRoom && floor <= limits.window;
    const targetTokens = TARGET_SHARE * budget - fixed - tail.tokens;
    return { ...request, items, tail, older, region, protectedLines, targetTokens, query, possible, worthwhile };
  }

  const wanted =
    limits.strategy === "verbatim"
      ? items.length - limits.preserve_recent
      : indexOfLastTokens(messages, Math.min(limits.keepRecentTokens, TAIL_SHARE * budget));
  const preparation = splitAt(wanted);
  if (preparation.possible || messages[wanted]?.role !== "toolResult") return preparation;
  // The tail reached back to a call, and took in all that could be deleted. It can start after the results instead.
  const afterResults = messages.findIndex(({ role }, index) => index > wanted && role !== "toolResult");
  return afterResults < 0 ? preparation : splitAt(afterResults);
}

/** A result may have been stored before its secret was known, and compaction copies its lines into a new message. */
function itemsAsSent({ items }: ProjectedContext, secrets: SecretMasker): ContextItem[] {
  secrets.known.refresh();
  return items.flatMap((item) => {
    const { message } = item;
    const sent = toLlmMessage(message);
    if (!sent) return [];
    const isSuspect = message.role !== "user" && message.role !== "assistant";
    return isSuspect && secrets.holdsSecret(textOf(sent.content)) ? { ...item, message: secrets.mask(message) } : item;
  });
}
