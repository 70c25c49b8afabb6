import type { View } from "../../screen/view.ts";
import type { Block, Row } from "../block.ts";

/** The first block, which scrolls away with the rest. Its view may be replaced, or animate. */
export class HeaderBlock implements Block {
  readonly isVolatile = true;
  readonly estimatedRows = 4;
  view: View | undefined;

  searchText(): string {
    return "";
  }

  layOut(width: number): readonly Row[] {
    return this.view?.render(width, Number.MAX_SAFE_INTEGER).map((text) => ({ text })) ?? [];
  }
}
