import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { HistoryGate } from "../../src/providers/gate/repair-history.ts";
import { toTurns } from "../../src/providers/wires/turns.ts";
import { Pairing } from "./fakes/vendor.ts";
import { PNG, result, user } from "./sandbox.ts";

const MODEL = { id: "own", provider: "p", api: "a", input: ["text", "image"] };
const NINE = /^[a-zA-Z0-9]{9}$/;
const repair = (history, model = MODEL) => new HistoryGate().repair(history, { model, toolIdPattern: NINE }).messages;
const answer = (model: string, content: object[], stopReason = "toolUse") => ({
  role: "assistant",
  provider: "p",
  api: "a",
  model,
  stopReason,
  content,
});

const text = fc.constantFrom("", " \n", "word", "half \ud83d", "🦙");
const id = fc.constantFrom("", "call_0", "abcdefghi", `call_${"x".repeat(80)}|fc_1`);
const block = fc.oneof(
  text.map((value) => ({ type: "text", text: value })),
  text.map((value) => ({ type: "thinking", thinking: value, thinkingSignature: "signed" })),
  fc.record({
    type: fc.constant("toolCall"),
    id,
    name: fc.constantFrom("read", "", "a.b c"),
    arguments: fc.dictionary(text, text),
    thoughtSignature: fc.constant("signed"),
  }),
);
const stopReason = fc.constantFrom("stop", "toolUse", "length", "error", "aborted");
const historyOf = (model: fc.Arbitrary<string>) =>
  fc.array(
    fc.oneof(
      text.map(user),
      fc.tuple(id, text).map(([callId, value]) => result({ id: callId, name: "read" }, value)),
      fc.tuple(model, fc.array(block, { maxLength: 4 }), stopReason).map((parts) => answer(...parts)),
    ),
    { maxLength: 14 },
  );
const anyHistory = historyOf(fc.constantFrom("own", "other"));

test("any history comes out paired, well formed and opened by the user, and is itself untouched", () => {
  const property = fc.property(anyHistory, (history) => {
    const before = JSON.stringify(history);
    const repaired = repair(history);
    const pairing = new Pairing();
    for (const message of repaired) {
      if (message.role === "toolResult") pairing.result(message.toolCallId);
      else pairing.settled();
      expect(message.content.length).toBeGreaterThan(0);
      for (const call of message.role === "assistant"
        ? message.content.filter(({ type }) => type === "toolCall")
        : []) {
        pairing.call(call.id);
        expect(call.name).toMatch(/^[\w-]{1,64}$/);
      }
    }
    pairing.settled();
    expect(repaired[0]?.role ?? "user").toBe("user");
    expect(JSON.stringify(repaired)).not.toContain("\\ud83d");
    expect(JSON.stringify(history)).toBe(before);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("another model's history keeps no thinking, no signature and no id that the wire refuses", () => {
  const property = fc.property(historyOf(fc.constant("other")), (history) => {
    const repaired = repair(history);
    expect(JSON.stringify(repaired)).not.toMatch(/signed|"thinking"/);
    for (const { toolCallId } of repaired.filter(({ role }) => role === "toolResult")) expect(toolCallId).toMatch(NINE);
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test("a later turn changes no byte of what was sent before it", () => {
  const property = fc.property(anyHistory, anyHistory, (earlier, later) => {
    const sent = repair(earlier);
    expect(
      repair([...earlier, answer("own", [{ type: "text", text: "next" }]), ...later]).slice(0, sent.length),
    ).toEqual(sent);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test.each([
  ["a model that cannot see", PNG, ["text"], "cannot see images"],
  ["an image over the size limit", { ...PNG, data: PNG.data + "A".repeat(6_000_000) }, MODEL.input, "too large"],
  ["a format that no vendor takes", { ...PNG, data: btoa("<svg/>") }, MODEL.input, "not a PNG"],
])("%s gets a note in the image's place", (_, image, input, note) => {
  expect(repair([user([image])], { ...MODEL, input })[0].content).toEqual([
    { type: "text", text: expect.stringContaining(note) },
  ]);
});

test("an image is declared as what its bytes are", () => {
  expect(repair([user([{ ...PNG, mimeType: "image/jpeg" }])])[0].content).toEqual([PNG]);
});

test("a gate that is kept gives what a new one would, as the history grows, is cut back and changes model", () => {
  const other = { ...MODEL, id: "other" };
  const step = fc.tuple(
    historyOf(fc.constantFrom("own", "other")),
    fc.nat(3),
    fc.constantFrom(MODEL, MODEL, MODEL, other),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
      const gate = new HistoryGate();
      let history = [];
      for (const [added, dropped, model] of steps) {
        history = [...history.slice(0, history.length - dropped), ...added];
        const target = { model, toolIdPattern: NINE };
        expect(gate.repair(history, target)).toEqual(new HistoryGate().repair(history, target));
      }
    }),
    { seed: 7, numRuns: 500 },
  );
});

const encodeTurns = (messages) => toTurns(messages, { holdsImages: () => true }, ({ content }) => [...content]);

test("a kept encoding gives the JSON that a new one would, whatever becomes of the history or the last turn", async () => {
  const step = fc.tuple(anyHistory, fc.nat(3), fc.constantFrom("a", "a", "a", "b"));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 6 }), async (steps) => {
    const gate = new HistoryGate();
    let history = [];
    for (const [added, dropped, variant] of steps) {
      history = [...history.slice(0, history.length - dropped), ...added];
      const { messages } = gate.repair(history, { model: MODEL });
      const encode = (part) => encodeTurns(part).map((turn) => ({ ...turn, variant }));
      const [kept, fresh] = [gate.encoded.encode(messages, variant, encode), encode(messages)].map((turns) => {
        turns.findLast(({ role }) => role === "user")?.content.push("mark");
        return { model: "m", messages: ["system", ...turns] };
      });
      expect(await gate.encoded.stringify(kept).text()).toBe(JSON.stringify(fresh));
    }
  });
  await fc.assert(property, { seed: 8, numRuns: 300 });
});

test("a request encodes and writes only the last exchanges, however long the history", () => {
  const gate = new HistoryGate();
  const history = [user("go")];
  let work = 0;
  const item = () => ({ toJSON: () => ++work });
  for (let turn = 0; turn < 50; turn++) {
    history.push(answer("own", [{ type: "text", text: "a" }]), user("b"));
    const { messages } = gate.repair(history, { model: MODEL });
    work = 0;
    gate.encoded.stringify({ messages: gate.encoded.encode(messages, undefined, (part) => part.map(item)) });
  }
  expect(work).toBe(4);
});
