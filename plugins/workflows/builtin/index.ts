// The workflows that ship with atomic, as `atomic-agent/workflows/builtin`.

export { adversarialVerification } from "./adversarial-verification.ts";
export { classifyAndAct } from "./classify-and-act.ts";
export { fanOutAndSynthesize } from "./fan-out-and-synthesize.ts";
export { generateAndFilter } from "./generate-and-filter.ts";
export { goal } from "./goal.ts";
export { loopUntilDone } from "./loop-until-done.ts";
export { ralph } from "./ralph.ts";
export { tournament } from "./tournament.ts";
