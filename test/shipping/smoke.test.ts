// The release workflow runs this on each system:  AGENT=<binary> BUN_BE_BUN=1 <binary> test <this file>

import { Workspace } from "../support/workspace.ts";
import { smokeSuite } from "./smoke-suite.ts";

smokeSuite(() => new Workspace());
