// A module of its own, so that the build keeps picomatch off the start-up path.

import picomatch from "picomatch";

export function matchesGlob(pattern: string, name: string): boolean {
  return picomatch.isMatch(name, pattern, { nocase: true, nonegate: true });
}
