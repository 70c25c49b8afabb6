// The build replaces this module with one that embeds the target's ripgrep: see scripts/build/embed-ripgrep.ts.

import { tryOr } from "../../platform/errors.ts";

// The package has no build for some systems that Bun runs on, such as Android.
export const rgPath = tryOr(() => (require("@vscode/ripgrep") as typeof import("@vscode/ripgrep")).rgPath, "rg");
