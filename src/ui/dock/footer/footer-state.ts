import type { Unsubscribe } from "../../../platform/emitter.ts";
import type { FooterData } from "../../../runtime/extensions/api/components.ts";
import { GitBranch } from "./git-branch.ts";
import { OutputSpeed } from "./output-speed.ts";

/** What a footer shows that the session does not know. An extension's footer is given it too. */
export class FooterState implements FooterData {
  readonly branch = new GitBranch();
  readonly speed = new OutputSpeed();
  readonly statuses = new Map<string, string>();

  getGitBranch(): string | null {
    return this.branch.name;
  }

  getExtensionStatuses(): ReadonlyMap<string, string> {
    return this.statuses;
  }

  onBranchChange(listener: () => void): Unsubscribe {
    return this.branch.changed.subscribe(listener);
  }
}
