// Leaves out what test runners, builds and installers print when all is well. Each pattern is as narrow as the
// program's own format, so that what the user's code prints stays.

/** Words that mark a test run, a build or an install, anywhere in a command. */
const RUNNER =
  /(?<![a-z])(tests?|spec|ci|check|lint|build|install|jest|vitest|mocha|pytest|unittest|tox|nox|cargo|npm|pnpm|yarn|pip\d?|uv|poetry|c?make|ctest|ninja|mvnw?|gradlew?|prettier|go (get|mod))(?![a-z])/;
/** A command that shows a file, or picks lines from a pipe: the model asked for exactly that text. Rows that start with a path or a number are safe. */
const VIEWER =
  /(^|[;&(\n]|\b(do|then))\s*(cat|head|tail|sed(?! -i)|awk|git show)\b[^;&|\n>]*([;&|)\n]|$)|(?<!git )\b(e?grep|rg)\s(?!-\w*[nrclq])/;

/** Each matches whole lines. */
const NOISE = [
  // bun test, with the name of a file in which all passed
  /\n\S+\.[cm]?[jt]sx?:(\n\(pass\) .*)+(?=\n\n)/,
  /\(pass\) .*/,
  // node --test, and TAP
  / *(✔ .* \([\d.]+ms\)|▶ .*)/,
  / *# Subtest: .*/,
  / *ok \d+( (?!.*# (SKIP|TODO)).*)?(\n +---\n( +(duration_ms|type): .*\n)+ +\.\.\.)?/,
  / +1\.\.\d+/,
  / +(at )?(.* \()?node:(internal\/.*|async_hooks):\d+:\d+\)?/,
  // jest
  / ?PASS +\S+\.[cm]?[jt]sx?( \([\d.]+ m?s\))?/,
  // pytest and unittest
  /\S+\.py::.* PASSED( +\[ *\d+%\])?/,
  /\[gw\d+\] \[ *\d+%\] PASSED .*/,
  /(\S+\.py )?[.s]+ +\[ *\d+%\]/,
  /\w+ \([\w.]+\)(\n(?!\w+ \([\w.]+\)).*)? \.\.\. ok/,
  // go
  /=== (RUN|PAUSE|CONT) .*/,
  / *--- PASS: .*/,
  /\? +\t\S+\t\[no test files\]/,
  /go: downloading .*/,
  // cargo
  /test \S.* \.\.\. ok/,
  / +(Compiling|Checking|Downloaded|Downloading|Adding|Fresh) \S+ v\d.*/,
  // pip, npm and pnpm
  / *(Collecting|Downloading|Using cached|Requirement already satisfied:|Processing) \S+(\.whl|\.tar\.gz|[<>=~!]| \(from | in \/).*/,
  /Collecting [\w.[\]-]+| +━+ .*/,
  /npm (warn|WARN) deprecated .*|Progress: resolved \d+.*/,
  // cmake, ninja, ctest, maven and gradle
  /\[ *(\d+%|\d+\/\d+)\] (Building|Built|Linking|Compiling) .*/,
  / +Start +\d+: \S+| *\d+\/\d+ Test +#\d+: .* Passed .*/,
  /(\[INFO\] )?Download(ing|ed) from \S+: .*/,
  /> Task \S+( (UP-TO-DATE|NO-SOURCE|FROM-CACHE))?/,
  // prettier
  /\S+ \d+ms \(unchanged\)/,
];
/** A pass in jest, vitest or mocha, outside a block of console output. Other programs print such ticks too. */
const TICKED_LINE = /^(?= +[✓✔√] )(?<!(console\.\w+|std(out|err) \| .*)\n(.+\n){0,20}).*\n/gm;
const TICKING_RUNNER = /^(Tests: +\d| +Tests +\d| +\d+ passing)/m;
// The limit on length keeps a line of minified code from taking quadratic time.
const NOISE_LINES = new RegExp(`^(?=.{0,1000}$)(?:${NOISE.map(({ source }) => source).join("|")})\n`, "gm");
const REPEATED_LINE = /^(.{4,1000}\n)\1{3,}/gm;

/** Lines that name a failed test or an error. */
export const FAILURE_LINE = /^\W*(\(?fail|not ok|error\b|\w+Error\b|[✖✕×✗●] )|FAILED|panicked|: error\b/i;

/** Whether the output of a command may be folded. */
export function isRunner(command: string): boolean {
  return RUNNER.test(command) && !VIEWER.test(command);
}

export function foldOutput(output: string): string {
  // A diff that follows the run may show such lines as its content.
  const run = output.slice(0, /^diff --git /m.exec(output)?.index);
  const folded = (TICKING_RUNNER.test(run) ? run.replace(TICKED_LINE, "") : run)
    .replace(NOISE_LINES, "")
    .replace(REPEATED_LINE, (all, line: string) => `${line}[${all.length / line.length - 1} more of the same line]\n`);
  return folded + output.slice(run.length);
}
