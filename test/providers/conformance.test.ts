// One suite over every wire, against fakes that reject what the vendors reject.

import { describe, expect, test } from "bun:test";
import { HistoryGate } from "../../src/providers/gate/repair-history.ts";
import { textOf, toolCallsOf } from "../../src/providers/messages.ts";
import { until } from "../support/workspace.ts";
import { connect, connectTo, TARGETS } from "./fakes/targets.ts";
import { KEY, USAGE } from "./fakes/vendor.ts";
import { HELLO, PNG, result, Sandbox, stored, user, WEATHER } from "./sandbox.ts";

const OSLO = { name: "weather", json: '{"city":"Oslo"}' };
const LIMA = { name: "weather", json: '{"city":"Lima 🦙"}' };
const WITH_TOOLS = { ...HELLO, tools: [WEATHER] };

describe.each(TARGETS)("$name", (target) => {
  test("streams text in balanced events, and reports usage and cost", async () => {
    using sandbox = new Sandbox();
    const { vendor, stream } = connect(sandbox, target);
    vendor.replies = [{ text: "Hello, wörld 🌍 again" }];
    const events = await Array.fromAsync(stream(HELLO));
    expect(vendor.rejections).toEqual([]);
    expect(vendor.last.seen).toMatchObject({ system: "Be brief.", texts: ["hello"] });
    expect(vendor.last.headers.get("user-agent")).toStartWith("atomic/");
    expect(events.map(({ type }) => type).join(" ")).toMatch(/^start text_start (text_delta ){3}text_end done$/);
    expect(events.map((event) => event.delta ?? "").join("")).toBe("Hello, wörld 🌍 again");
    const { message } = events.at(-1);
    expect(message).toMatchObject({ stopReason: "stop", usage: { ...USAGE, totalTokens: 120 } });
    expect(message.usage.cost.total).toBeCloseTo((60 * 2 + 40 * 0.5 + 20 * 10) / 1e6, 12);
  });

  test("replays stored thinking unchanged, with parallel calls and their results", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [{ thinking: "Two cities, two calls.", text: "Looking.", calls: [OSLO, LIMA] }];
    const { message } = await complete(WITH_TOOLS);
    const calls = toolCallsOf(message);
    expect(message.stopReason).toBe("toolUse");
    expect(calls.map((call) => call.arguments)).toEqual([{ city: "Oslo" }, { city: "Lima 🦙" }]);

    const messages = [...HELLO.messages, stored(message), result(calls[1], "warm"), result(calls[0], "cold")];
    const next = await complete({ ...WITH_TOOLS, messages });
    expect(vendor.rejections).toEqual([]);
    expect(textOf(next.message.content)).toBe("done");
    expect(vendor.last.seen).toMatchObject({
      thinking: ["Two cities, two calls."],
      texts: ["hello", "Looking."],
      calls: [OSLO.json, LIMA.json],
      results: ["cold", "warm"],
    });
  });

  test("sends images from the user, from a result and from a failed result", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [{ calls: [OSLO, LIMA] }];
    const opening = [user([{ type: "text", text: "look" }, PNG])];
    const { message } = await complete({ ...WITH_TOOLS, messages: opening });
    const [first, second] = toolCallsOf(message);
    await complete({
      ...WITH_TOOLS,
      messages: [...opening, message, result(first, [PNG]), result(second, [PNG], true), user("and?")],
    });
    expect(vendor.rejections).toEqual([]);
    expect(vendor.last.seen?.images).toBe(3);
  });

  test("a conversation that keeps its gate sends what one that does not would", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    const gate = new HistoryGate();
    let messages = [user([{ type: "text", text: "look $& 🦙" }, PNG])];
    for (const turn of [0, 1, 2, 3, 4]) {
      vendor.replies = [{ text: "Unused." }, { thinking: "Hm.", text: "Looking.", calls: [OSLO] }];
      const options = { transport: target.transport === "auto" ? "websocket" : "sse" };
      await complete({ ...WITH_TOOLS, messages }, options);
      const fresh = vendor.last.body;
      const { message } = await complete({ ...WITH_TOOLS, messages, gate }, options);
      expect(vendor.last.body).toEqual(fresh);
      // As after a compaction, an earlier message is replaced.
      if (turn === 3) messages = messages.with(0, user("shorter"));
      messages = [...messages, message, result(toolCallsOf(message)[0], turn === 1 ? [PNG] : `${turn}`), user("more")];
    }
    expect(vendor.rejections).toEqual([]);
  });

  test("a gate that another API has used keeps nothing in that API's format", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [{ text: "Hello." }];
    // It opens with an answer, so the gate adds a message of its own.
    const messages = [(await complete({ messages: [user("hi")] })).message, user("more")];
    for (const variant of [undefined, false, new Map()]) {
      const gate = new HistoryGate();
      const repaired = gate.repair(messages, { model: { id: "other", input: [] } });
      gate.encoded.encode(repaired.messages, variant, (part) => part.map(() => ({ format: "another API's" })));
      vendor.replies = [{ text: "Fine." }];
      await complete({ messages, gate });
      expect(JSON.stringify(vendor.last.body)).not.toContain("another API's");
    }
  });

  test.skipIf(target.name === "Bedrock" || target.transport === "auto")("skips a gateway's keepalives", async () => {
    using sandbox = new Sandbox();
    const { vendor } = connect(sandbox, target);
    vendor.replies = [{ text: "Hello." }];
    const keepalives = "data: keep-alive\n\ndata:  \n\ndata: null\n\nevent: ping\n\nevent: keepalive\ndata: ok\n\n";
    const gateway = sandbox.serve(async (request) => {
      const { pathname, search } = new URL(request.url);
      const init = { method: "POST", headers: request.headers, body: await request.text() };
      const answer = await fetch(new URL(pathname + search, vendor.url), init);
      return new Response(keepalives + (await answer.text()));
    });
    const { message } = await connectTo(sandbox, target, gateway).complete(HELLO);
    expect([message.errorMessage, textOf(message.content)]).toEqual([undefined, "Hello."]);
  });

  test("accepts a damaged history, even with no tools left", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [{ calls: [OSLO, LIMA] }, { thinking: "cut", text: "half", fault: "cut" }];
    const { message } = await complete(WITH_TOOLS);
    const broken = (await complete(HELLO)).message;
    const messages = [
      result({ id: "orphan", name: "weather" }, "lost"),
      message,
      user("half a pair: \ud83d"),
      result(toolCallsOf(message)[1], ""),
      broken,
      user("  "),
      message,
      user("go on"),
    ];
    const { failure } = await complete({ messages });
    expect(vendor.rejections).toEqual([]);
    expect(failure).toBeUndefined();
    expect(vendor.last.seen?.results.map((text) => text.includes("interrupted"))).toEqual([true, false, true, true]);
  });

  test("offers tools whose schemas are a choice or empty, and answers with thinking off", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    const tools = [
      { name: "either", description: "Cut \ud83d", parameters: { anyOf: [WEATHER.parameters, { type: "object" }] } },
      { name: "bare", description: "Takes nothing", parameters: { type: "object" } },
    ];
    const { failure } = await complete({ ...HELLO, tools }, { reasoning: "off", temperature: 0 });
    expect(vendor.rejections).toEqual([]);
    expect(failure).toBeUndefined();
  });

  test("an abort ends the stream, keeps what was said, and hangs up", async () => {
    using sandbox = new Sandbox();
    const { vendor, stream } = connect(sandbox, target);
    vendor.replies = [{ text: "so far", fault: "pings" }];
    const controller = new AbortController();
    let last;
    for await (last of stream(HELLO, { signal: controller.signal })) {
      if (last.type === "text_delta") setTimeout(() => controller.abort());
    }
    expect(last).toMatchObject({
      reason: "aborted",
      failure: { kind: "aborted" },
      error: { content: [{ text: "so far" }] },
    });
    await until("the hang-up", () => vendor.hangUps > 0);
  });

  test("a stream of nothing but pings runs into the longer limit", async () => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [{ text: "so far", fault: "pings" }];
    const { message, failure } = await complete(HELLO, { idleTimeoutMs: 25 });
    expect(failure).toEqual({ kind: "transient" });
    expect(message.errorMessage).toContain("httpIdleTimeoutMs");
  });

  test.each([
    ["a cut stream", { text: "half", calls: [OSLO], fault: "cut" }, { kind: "transient" }],
    ["an overload in mid-stream", { text: "half", fault: "overloaded" }, { kind: "transient" }],
    ["an empty reply", { thinking: "nothing to say" }, { kind: "transient" }],
    ["a rate limit", { error: "rateLimit" }, { kind: "transient", retryAfterMs: 7_000 }],
    ["an overflow", { error: "overflow" }, { kind: "overflow" }],
    ["a refusal", { text: "No.", ending: "refusal" }, { kind: "refusal" }],
  ])("%s is one failure of its kind, never retried here", async (_, reply, expected) => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [reply];
    const { message, failure } = await complete(WITH_TOOLS);
    expect(failure).toMatchObject(expected);
    expect(message.stopReason).toBe("error");
    expect(message.errorMessage).not.toContain("{");
    expect(vendor.requests).toHaveLength(1);
  });

  test.each(['{"city":"Os', ""])("a call that the output limit cut at %p cannot be run", async (json) => {
    using sandbox = new Sandbox();
    const { vendor, complete } = connect(sandbox, target);
    vendor.replies = [{ text: "Looking.", calls: [{ name: "weather", json }], ending: "length" }];
    const { message } = await complete(WITH_TOOLS);
    expect(message.stopReason).toBe("length");
    expect(
      toolCallsOf(message).filter((call) => !call.argumentsError || Object.keys(call.arguments).length > 0),
    ).toEqual([]);
  });

  test("a refused key is named by its source and never shown", async () => {
    using sandbox = new Sandbox();
    const { message, failure } = await connect(sandbox, target, "sk-wrong-0123456789").complete(HELLO);
    expect(failure).toEqual({ kind: "auth" });
    expect(message.errorMessage).toMatch(/auth\.json.*\[hidden\].*\/login/);
    expect(message.errorMessage).not.toContain("sk-wrong");
  });

  test("a credential does not follow a redirect", async () => {
    using sandbox = new Sandbox();
    let arrivals = 0;
    const elsewhere = sandbox.serve(() => new Response(String(++arrivals)));
    const { message, failure } = await connectTo(
      sandbox,
      target,
      sandbox.serve(() => Response.redirect(elsewhere, 307)),
      KEY,
    ).complete(HELLO);
    expect(failure).toEqual({ kind: "invalid" });
    expect(message.errorMessage).toContain(`redirects to ${elsewhere}`);
    expect(arrivals).toBe(0);
  });

  test("hands a conversation with thinking and calls to every other wire, and takes it back", async () => {
    using sandbox = new Sandbox();
    const takeTurn = async ({ vendor, complete }, history, thinking) => {
      vendor.replies = [{ thinking, text: "Looking.", calls: [OSLO, LIMA] }];
      const { message } = await complete({ ...WITH_TOOLS, messages: history });
      expect(vendor.rejections).toEqual([]);
      return [...history, stored(message), ...toolCallsOf(message).map((call) => result(call, "fine"))];
    };
    const first = connect(sandbox, target);
    const opening = await takeTurn(first, HELLO.messages, "first's thought");
    for (const other of TARGETS.filter((candidate) => candidate !== target)) {
      const second = connect(sandbox, other);
      const continued = await takeTurn(second, opening, "second's thought");
      expect(second.vendor.last.seen).toMatchObject({
        thinking: [],
        texts: ["hello", "Looking."],
        results: ["fine", "fine"],
      });

      const back = connect(sandbox, target);
      await back.complete({ ...WITH_TOOLS, messages: continued });
      expect(back.vendor.rejections).toEqual([]);
      expect(back.vendor.last.seen?.thinking).toEqual(["first's thought"]);
    }
  });
});
