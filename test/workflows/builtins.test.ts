import { describe, expect, test } from "bun:test";
import { git } from "../rewind/support.ts";
import type { ModelRequest, Reply } from "../support/scripted-model.ts";
import { call } from "../support/workspace.ts";
import { Flows, promptOf, REFUSED, structured } from "./support.ts";

/** Plays the judges, who are those with a schema, with each verdict in turn and then the last for good. */
function judges(...verdicts: Record<string, unknown>[]): (request: ModelRequest) => Reply {
  return ({ tools }) =>
    tools.includes("structured_output")
      ? structured(verdicts.length > 1 ? verdicts.shift()! : verdicts[0])
      : { text: "WORKED" };
}

const approve = { verdict: "approve", findings: [] };
const revise = { verdict: "revise", findings: ["ADD_TESTS"] };
const blocked = { verdict: "blocked", findings: ["NEEDS_KEY"] };

describe.concurrent("goal", () => {
  test("goes on until two reviewers approve, and opens a pull request only when asked", async () => {
    using w = new Flows();
    w.model.play(judges(approve, revise, revise, approve, approve, revise));
    const { code, json } = await w.cli("run", "goal", "objective=Ship it", "create_pr=true");
    expect(code).toBe(0);
    expect(json).toMatchObject({ status: "complete", approved: true, turns_completed: 2, pull_request: "WORKED" });
    expect(JSON.parse(w.text(json.ledger_path)).turns).toHaveLength(2);
    expect(w.prompts("ADD_TESTS")).toHaveLength(1);
    expect(w.model.requests[1].tools).not.toContain("edit");
  });

  test.each([
    [revise, "needs_human", "- ADD_TESTS"],
    [blocked, "blocked", "- NEEDS_KEY"],
  ])("gives up on %j", async (vote, status, remaining_work) => {
    using w = new Flows();
    w.model.play(judges(vote));
    const { code, json, stderr } = await w.cli("run", "goal", "objective=x", "max_turns=2", "create_pr=true");
    expect(code).toBe(3);
    expect(json).toMatchObject({ status, approved: false, remaining_work });
    expect(stderr).toContain(`blocked. ${remaining_work}`);
    expect(w.prompts("has asked for a pull request")).toEqual([]);
  });
});

describe.concurrent("the others", () => {
  test.each([true, false])("ralph, when the second review's approval is %p", async (approved) => {
    using w = new Flows();
    w.model.play(judges({ approved: false, findings: ["FIX_IT"] }, { approved, findings: ["STILL"] }));
    const { json } = await w.cli("run", "ralph", "prompt=x", "max_loops=2");
    expect(json).toMatchObject({ approved, iterations_completed: 2, remaining_work: approved ? "" : "- STILL" });
    expect(json.pull_request).toBeUndefined();
    expect(w.prompts("FIX_IT")).toHaveLength(2);
  });

  test.each([true, false])("loop-until-done, when the second evaluation's done is %p", async (done) => {
    using w = new Flows();
    w.model.play(judges({ done: false, remaining_work: "MORE" }, { done, remaining_work: "LEFT" }));
    const { code, json } = await w.cli("run", "Loop_Until Done", "prompt=x", "max_iterations=2");
    expect([code, json.status, json.remaining_work]).toEqual(done ? [0, "complete", ""] : [1, "failed", "LEFT"]);
  });

  const verdict = (score: number, veto: boolean) => ({ scores: [{ score, evidence: "SEEN" }], veto, objections: [] });
  test.each([
    [verdict(14, false), true],
    [verdict(13, false), false],
    [verdict(20, true), false],
  ])("adversarial-verification, when the verdict after a repair is %j", async (last, approved) => {
    using w = new Flows();
    w.model.play(judges(verdict(2, false), verdict(4, false), last));
    const inputs = ["task=x", "criteria=Works", "verifier_count=2", "max_repairs=1"];
    const { json } = await w.cli("run", "adversarial-verification", ...inputs);
    expect(json).toMatchObject({ approved, mean_score: last.scores[0].score, repairs_completed: 1 });
    expect(w.prompts("- SEEN")).toHaveLength(1);
  });

  test("fan-out-and-synthesize fails with a branch, keeps the others, and merges after a resume", async () => {
    using w = new Flows();
    const script = judges({ partitions: ["PART_A", "PART_B"] });
    w.model.play((request) => (promptOf(request).includes("PART_A") ? REFUSED : script(request)));
    const { id, code, stderr } = await w.cli("run", "fan-out-and-synthesize", "prompt=x");
    expect([code, stderr]).toEqual([1, expect.stringContaining("1 of 2 parallel tasks failed")]);

    w.model.play(script);
    const { json } = await w.cli("resume", id);
    expect(json.partitions).toEqual(["PART_A", "PART_B"]);
    expect([...json.branch_artifact_paths, json.synthesis_path].map((path) => w.text(path))).toEqual(
      Array(3).fill("WORKED"),
    );
    expect(w.prompts("<your_part>\nPART_B")).toHaveLength(1);
  });
});

describe.concurrent("classify-and-act", () => {
  const inputs = ["prompt=It crashes", 'categories={"bug":"FIX_IT","question":"ANSWER_IT"}'];

  test("runs the action of the category that the model is sure of", async () => {
    using w = new Flows();
    w.model.play(
      judges({ category: "invented", confidence: 1, reason: "" }, { category: "bug", confidence: 0.9, reason: "" }),
    );
    const { json } = await w.cli("run", "classify-and-act", ...inputs);
    expect(json).toEqual({ category: "bug", confidence: 0.9, chosen_by: "model", result: "WORKED" });
    expect(w.prompts("<action>")).toEqual([expect.stringContaining("<action>\nFIX_IT")]);
  });

  test.each([
    ["bug", 0.5, "question", ["ANSWER_IT"]],
    ["(none of these)", 1, "(none of these)", []],
  ])(
    "asks before it acts, when the model says %s with confidence %p",
    async (category, confidence, answer, actions) => {
      using w = new Flows();
      w.model.play(judges({ category, confidence, reason: "HARD_TO_SAY" }));
      const { id, code, stderr } = await w.cli("run", "classify-and-act", ...inputs);
      expect([code, stderr, w.prompts("<action>")]).toEqual([3, expect.stringContaining("HARD_TO_SAY"), []]);
      await w.cli("answer", id, answer);
      await w.cli("resume", id);
      expect(w.prompts("<action>")).toEqual(actions.map((action) => expect.stringContaining(action)));
      expect((await w.runs(id)).status).toBe(actions.length > 0 ? "completed" : "skipped");
    },
  );
});

test("generate-and-filter drops copies and rewordings, and keeps the best of the rest", async () => {
  using w = new Flows();
  const ideas = ["cache", "cache\n", "memoise", "index", "rewrite"];
  const rate = (score: number, same_as = 0) => ({ score, same_as, reason: "" });
  w.model.play((request) => {
    const number = promptOf(request).match(/(\d) of 5/)?.[1];
    return number ? { text: ideas[number - 1] } : structured({ ratings: [rate(8), rate(9, 1), rate(5), rate(2, 4)] });
  });
  const { json } = await w.cli("run", "generate-and-filter", "prompt=x", "rubric=CHEAP", "num_candidates=5", "keep=2");
  expect(json).toMatchObject({ shortlist: [{ text: "memoise", score: 9 }, { text: "index" }], duplicates_dropped: 2 });
  expect(w.prompts("<candidate_4>\nrewrite")).toEqual([expect.stringContaining("CHEAP")]);
});

describe.concurrent("tournament", () => {
  function repository(): Flows {
    const w = new Flows();
    git(w.project, "init", "-q");
    git(w.project, "commit", "-qm", "start", "--allow-empty");
    return w;
  }

  test("judges in pairs those that changed something, and returns the winner's patch unapplied", async () => {
    using w = repository();
    const commands = ["echo 5 > score", "true", "echo 9 > score", "echo 7 > score"];
    w.model.play((request) => {
      if (request.result) return { text: "REPORT" };
      const patches = [...promptOf(request).matchAll(/^Patch: (.*)/gm)].map(([, path]) => w.text(path).at(-2));
      if (patches.length === 0) return call("bash", { command: commands.shift() });
      return structured({ winner: patches[0] > patches[1] ? "first" : "second", reason: "higher" });
    });
    const { json } = await w.cli("run", "tournament", "prompt=x", "max_concurrency=1");
    expect(json).toMatchObject({ winner: "attempt-3", matches: [{ loser: "attempt-1" }, { loser: "attempt-4" }] });
    expect(git(w.project, "status", "--porcelain")).toBe("");
    git(w.project, "apply", json.patch_path);
    expect(w.text("score")).toBe("9\n");
  });

  test("fails if no attempt changed anything", async () => {
    using w = repository();
    w.model.play(judges());
    const { code, stderr } = await w.cli("run", "tournament", "prompt=x", "num_attempts=2");
    expect([code, stderr]).toEqual([1, expect.stringContaining("No attempt changed a file")]);
  });
});
