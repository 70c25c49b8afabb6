// What the rules and modes make of a command or a path, with no agent running.

import { afterAll, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { actionOf, editAction } from "../../plugins/permissions/actions.ts";
import { Policy } from "../../plugins/permissions/policy.ts";
import { Workspace } from "../support/workspace.ts";

const w = new Workspace();
afterAll(() => w[Symbol.dispose]());
for (const path of ["private/a.txt", "src/a.ts", "src/deep/.env", "app/[id]/page.ts", "docs/a.md"]) w.write(path, "x");
w.write("vendor/bare/HEAD", "");
symlinkSync(`${w.project}/private`, `${w.project}/link`);

async function judge(mode, rules, toolName, input, facts = {}) {
  const settings = { allow: [], ask: [], deny: [], ...rules };
  const policy = new Policy(settings, { projects: [w.project], protectedPaths: [w.agentDir] });
  const call = { toolName, input, kind: "other", readOnly: false, paths: [], ...facts };
  return policy.judge(await actionOf(call, w.project, true), mode);
}

/** The commands that do not get this verdict. */
async function except(verdict, mode, rules, commands: string[]) {
  const wrong: string[] = [];
  for (const command of commands) {
    const { kind } = await judge(mode, rules, "bash", { command });
    if (kind !== verdict) wrong.push(`${kind}: ${command}`);
  }
  return wrong;
}
const lines = (text: string) => text.trim().split(/\n\s*/);
const deny = { deny: ["Bash(touch:*)", "Bash(git push *)"] };

test("a deny rule finds its command wherever it is", async () => {
  const commands = lines(String.raw`
    touch
    false || touch x; ls
    ls | touch x &
    echo "$(touch x)"
    cat <(touch x)
    (cd src && { touch x; })
    for f in a b; do touch $f; done
    if true; then touch x; fi
    case a in a) touch x;; esac
    f() { touch x; }; f
    A=$(touch x)
    export A=$(touch x)
    A=1 touch x
    > out touch x
    /usr/bin/touch x
    \touch x
    t"ou"'ch' x
    env -i A=1 touch x
    sudo -u root nice -n 5 touch x
    timeout 5 nohup touch x
    command touch x
    ls | xargs -n 1 touch
    find . -exec touch {} +
    sh -c 'touch x'
    bash -o pipefail -lc "env sh -c 'true; touch x'"
    sudo sh -c 'touch x'
    eval "touch x"
    trap 'touch x' EXIT
    git   push origin
    git -C src -c a=b push`);
  commands.push("echo `touch x`", "ls\ntouch x", "cat <<E\n$(touch x)\nE", "git \\\n  push");
  expect(await except("deny", "full", deny, commands)).toEqual([]);
});

test("what could turn out to be a denied command needs approval", async () => {
  const commands = lines(String.raw`
    $CMD x
    $(echo touch) x
    $'\x74ouch' x
    {touch,x}
    /usr/bin/tou?h x
    git $VERB
    git >out push
    echo push | xargs git
    echo 'touch x' | sh
    sh -c "$SCRIPT"
    eval "$SCRIPT"
    env -S 'touch x'
    time { touch x; }
    echo "unclosed`);
  commands.push("tou\\\nch x", "bash <<E\ntouch x\nE", "cat <<E\n`touch x`\nE", "echo ${a:-`touch x`}");
  const kinds = await except("ask", "full", deny, commands);
  expect(kinds.filter((each) => !each.startsWith("deny"))).toEqual([]);
});

test("a deny rule leaves alone what only mentions its command", async () => {
  const commands = lines(`
    echo 'touch x' > allowed
    touchy x # touch x
    git commit -m "push $A"
    git log --grep push
    command -v touch
    ls | xargs grep -l word
    [ -f a ] && echo $((1 + 2))
    bash build.sh`);
  commands.push("cat > f <<'E'\n`touch x` $(touch x)\nE", "cat > f <<E\n$(date)\nE");
  expect(await except("allow", "full", deny, commands)).toEqual([]);
});

test("allow rules must cover every part of a command", async () => {
  const rules = { allow: ["Bash(npm test:*)", "Bash(make)", "Bash(git * main)", "Bash(find:*)", "Edit(/docs/**)"] };
  const allowed = lines(`
    npm test
    npm test -- "$FILE" 2>&1 | tail -5
    cd src && CI=1 timeout 60 npm test
    bash -c 'make && npm test' > /dev/null
    git checkout main
    make > docs/log`);
  const asked = lines(`
    npm testing
    make install
    ls
    npm test; rm x
    npm test $(rm x)
    npm test > src/a.ts
    cd src; make > docs/log
    ./make
    PATH=. make
    PATH=.; make
    env LD_PRELOAD=x make
    sudo make
    make() { rm x; }; make
    find . -exec rm {} +
    npm test $((a))`);
  expect(await except("allow", "ask", rules, allowed)).toEqual([]);
  expect(await except("ask", "ask", rules, asked)).toEqual([]);
  expect((await judge("ask", rules, "bash", { command: "make", env: { PATH: "." } })).kind).toBe("ask");
});

test("plan mode runs only what is known to read", async () => {
  const reading = lines(`
    git log --format=SUBJECT_%s -3 | head
    git status && git diff HEAD~1 -- src/*.ts
    git branch -a
    cd src && git status
    test -f a && date +%F && git config --get user.name
    cd src && ls -la 2>/dev/null; wc -l *.ts
    rg -n 'a|b' src | sort | uniq -c
    find . -name '*.ts'
    sed -n 1,20p src/a.ts
    for f in a b; do cat "$f"; done`);
  const changing = lines(`
    echo a > f
    echo a >& f
    cat a | tee f
    git branch new
    git diff --output=f
    git -c core.pager=x log
    cd vendor/bare && git status
    cd .. && git status
    cd $A && git status
    test -v "a[b]"
    date -s now
    git config a.b c
    find . -delete
    find . $OPTION
    rg a *
    rg --pre x a
    sort -o f a
    uniq a f
    sed -i s/a/b/ f
    sed -n '1w f' a
    sed -n '1p w' a
    cat < /dev/tcp/127.0.0.1/1
    GIT_EXTERNAL_DIFF=x git diff
    ./ls
    npm test`);
  expect(await except("allow", "plan", {}, reading)).toEqual([]);
  expect(await except("deny", "plan", { allow: ["Bash"] }, changing)).toEqual([]);
});

test("path rules hold for the files that a command names", async () => {
  const rules = { deny: ["Read(./private/**)", "Read(.env)", "Edit(docs/**)"] };
  const denied = lines(`
    cat private/a.txt
    cat < link/a.txt
    head pri*/a.txt
    cd src && cat ../private/a.txt
    git show HEAD:private/a.txt
    grep -rn x .
    rg x
    rg x src
    echo x >> docs/a.md
    sed -i s/a/b/ docs/a.md
    cp src/a.ts docs/b.md
    rm -rf .`);
  const allowed = ["ls", "cat docs/a.md", "rg x app", "echo .env >> .gitignore", "cp docs/a.md b.md"];
  expect(await except("deny", "full", rules, denied)).toEqual([]);
  expect(await except("allow", "full", rules, allowed)).toEqual([]);
});

test.each([
  ["Read(./private/**)", "src/../link/a.txt", "src/private/a.txt"],
  ["Read(private)", "src/private/a.txt", "privateer"],
  ["Read(*.env)", "a/b/.prod.env", "a/env"],
  ["Read(./.env.*)", ".env.local", "src/.env.local"],
  ["Read(/src/*.ts)", "src/a.ts", "src/deep/a.ts"],
  ["Read(app/[id]/**)", "app/[id]/page.ts", "app/other/page.ts"],
  ["Read(../home/**)", `${w.home}/a`, "home/a"],
  [`Read(/${w.home}/**)`, "../home/a", "a"],
  ["Read(~/.made-up/**)", "~/.made-up/key", ".made-up/key"],
  ["Read(//**/*.pem)", `${w.home}/a.pem`, "a.pub"],
])("%s", async (rule, inside, outside) => {
  const verdicts = [inside, outside].map((path) => judge("full", { deny: [rule] }, "read", { path }, { kind: "read" }));
  expect((await Promise.all(verdicts)).map(({ kind }) => kind)).toEqual(["deny", "allow"]);
});

test.each([
  ["mcp__my-server", "mcp__my_server__drop", {}, "deny"],
  ["mcp__db__drop", "mcp__db__list", {}, "allow"],
  ["WebSearch", "web_search", {}, "deny"],
  ["Grep", "search", {}, "deny"],
  ["WebFetch(domain:*.example.test)", "fetch_content", { urls: ["https://A.example.test./x"] }, "deny"],
  ["WebFetch(domain:example.test)", "fetch_content", { urls: ["https://example.test.other/"] }, "allow"],
  ["WebFetch", "read", { path: "https://example.test/" }, "deny"],
  ["Agent(worker)", "subagent", { tasks: [{ agent: "worker" }] }, "deny"],
  ["Task(worker)", "subagent", { agent: "scout" }, "allow"],
])("%s and %s", async (rule, name, input, verdict) => {
  const kind = { fetch_content: "fetch", subagent: "delegate" }[name] ?? "other";
  expect((await judge("full", { deny: [rule] }, name, input, { kind })).kind).toBe(verdict);
});

test("no nesting of wrappers lets a denied command through", async () => {
  const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
  const wrapper = fc.constantFrom<(inner: string) => string>(
    (inner) => `true && ${inner}`,
    (inner) => `( ${inner} )`,
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `sh -c ${quote(inner)}`,
    (inner) => `env A=1 bash -ec ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `while true; do ${inner}; done 2>&1`,
  );
  const isDenied = async (wrappers) => {
    const command = wrappers.reduce((inner, wrap) => wrap(inner), "touch x");
    expect([command, (await judge("full", deny, "bash", { command })).kind]).toEqual([command, "deny"]);
  };
  await fc.assert(fc.asyncProperty(fc.array(wrapper, { maxLength: 4 }), isDenied), { seed: 17, numRuns: 150 });
});

test("what is typed into a job meets the rules for a command", async () => {
  const deny = ["Bash(touch:*)", "Read(./private/**)"];
  const typed = async (text, mode = "full") =>
    (await judge(mode, { deny }, "job", { action: "input", text }, { kind: "control" })).kind;
  const verdicts = [typed("touch x"), typed("cat private/a.txt"), typed("y"), typed("y", "plan")];
  expect(await Promise.all(verdicts)).toEqual(["deny", "deny", "allow", "deny"]);
});

test("starting a workflow is a change, and looking at one is not", async () => {
  const verdict = async (mode, action) => (await judge(mode, {}, "workflow", { action }, { kind: "delegate" })).kind;
  const verdicts = [
    verdict("plan", "run"),
    verdict("plan", "status"),
    verdict("ask", "resume"),
    verdict("full", "run"),
  ];
  expect(await Promise.all(verdicts)).toEqual(["deny", "allow", "ask", "allow"]);
});

test("a path from the top of the disk also closes its copy in a worktree, and allows nothing there", () => {
  const rules = { allow: [`Edit(/${w.project}/docs/**)`], ask: [], deny: [`Read(/${w.project}/private/*.txt)`] };
  const policy = new Policy(rules, { projects: [`${w.root}/tree`, w.project], protectedPaths: [] });
  const verdicts = ["private/a.txt", "private/a.md", "docs/a.md"].map(
    (name) => policy.judge(editAction([`${w.root}/tree/${name}`]), "ask").kind,
  );
  expect(verdicts).toEqual(["deny", "ask", "ask"]);
});
