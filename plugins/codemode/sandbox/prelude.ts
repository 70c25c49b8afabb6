/**
 * Runs inside QuickJS and builds a script's globals. Its only way out is `post`, which takes JSON text.
 * It evaluates to a function that returns `step`, by which the worker starts the script and settles its requests.
 */
export const PRELUDE = String.raw`(post, jobJson, limitsJson) => {
  const { parse, stringify } = JSON;
  const job = parse(jobJson);
  const limits = parse(limitsJson);
  const send = (message) => post(stringify(message));
  const waiting = new Map();
  let nextId = 0;

  const ask = (request) =>
    new Promise((resolve, reject) => {
      send({ type: "request", id: nextId, request });
      waiting.set(nextId++, { resolve, reject });
    });

  const callTool = (name) => async (args = {}) => {
    if (typeof args !== "object" || args === null || Array.isArray(args)) {
      throw new TypeError("tools." + name + " takes one object of arguments");
    }
    return ask({ kind: "tool", name, args });
  };

  // JSON would show each of these as {}, or refuse it.
  const readable = (_key, value) => {
    if (value instanceof Map || value instanceof Set) return [...value];
    return value instanceof Error || typeof value === "bigint" ? String(value) : value;
  };
  const show = (value) =>
    typeof value === "object" && !(value instanceof Error) ? stringify(value, readable) : String(value);
  const text = (...values) => send({ type: "text", text: values.map(show).join(" ") });

  const stored = new Map(Object.entries(job.store));
  const changes = new Map();
  const sizeOf = (key, json) => (json === undefined ? 0 : key.length + json.length);
  let storedChars = [...stored].reduce((total, [key, json]) => total + sizeOf(key, json), 0);

  const complete = () => send({ type: "completed", changes: Object.fromEntries(changes) });
  const fail = (error) => {
    // With no room left for an error, QuickJS throws null.
    if (error === null) return post('{"type":"failed","error":"It ran out of memory, or threw null."}');
    const line = /script:(\d+)/.exec(error?.stack ?? "")?.[1];
    send({ type: "failed", error: show(error) + (line ? " (line " + line + ")" : "") });
  };

  Object.assign(globalThis, {
    // Any other name is tried too, since its server may still be connecting.
    tools: new Proxy(Object.fromEntries(job.tools.map(({ name }) => [name, callTool(name)])), {
      get: (known, name) =>
        known[name] ?? (typeof name === "string" && !["then", "toJSON"].includes(name) ? callTool(name) : undefined),
    }),
    ALL_TOOLS: job.tools,
    searchTools: (query, options) => ask({ ...options, kind: "searchTools", query }),
    describeTool: (name) => ask({ kind: "describeTool", name }),
    describeNamespace: (name) => ask({ kind: "describeNamespace", name }),
    text,
    console: { log: text, info: text, warn: text, error: text, debug: text },
    image(value) {
      const data = value?.data ?? /^data:[^,]*;base64,(.*)$/s.exec(value?.image_url ?? value)?.[1];
      if (typeof data !== "string") throw new TypeError("image() takes an image block or a base64 data: URL");
      send({ type: "image", data });
    },
    exit() {
      complete();
      throw new Error("exit");
    },
    load: (key) => (stored.has(String(key)) ? parse(stored.get(String(key))) : undefined),
    store(name, value) {
      const key = String(name);
      const json = stringify(value);
      const total = storedChars - sizeOf(key, stored.get(key)) + sizeOf(key, json);
      if (json?.length > limits.valueChars || total > limits.totalChars) {
        const rule = limits.valueChars + " characters a value and " + limits.totalChars + " in all";
        throw new RangeError("store() holds " + rule + "; write more to a file");
      }
      storedChars = total;
      if (json === undefined) stored.delete(key);
      else stored.set(key, json);
      changes.set(key, json ?? null);
    },
  });

  return (input) => {
    if (typeof input === "function") {
      input().then((value) => (value === undefined || text(value), complete())).catch(fail);
      return;
    }
    const settlement = parse(input);
    const { resolve, reject } = waiting.get(settlement.id);
    waiting.delete(settlement.id);
    if ("error" in settlement) reject(new Error(settlement.error));
    else resolve(settlement.value);
  };
}`;
