import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { assistant, toolTurn, user } from "./support.ts";

/** A session with markup in every field that an export shows. Were any of it live, it would call `origin`. */
export function hostileSession(origin: string): SessionManager {
  const text = [
    `"'></title></script></pre><script>fetch("${origin}/script")</script><img src="${origin}/img" onerror="window.ran = 1">`,
    `<iframe src="${origin}/frame"></iframe><style>@import "${origin}/css";</style><svg onload="window.ran = 1">`,
    `![alt" onload="window.ran = 1](${origin}/markdown"onclick="x) [a](javascript:window.ran=1) [b](&#106;avascript:1) [c](data:text/html,x)`,
    '```js"><script>window.ran = 1</script>\n</code><script>window.ran = 1</script>\n```',
    "```html\n<script>window.ran = 1</script>\n```",
  ].join("\n\n");
  const session = SessionManager.inMemory(`/${text}`);
  session.appendSessionInfo(text);
  session.appendLabelChange(session.appendMessage(user(text)), text);
  session.appendModelChange(text, text);
  session.appendMessage(
    assistant(
      [
        { type: "thinking", thinking: text },
        { type: "text", text },
      ],
      { model: text, stopReason: "error", errorMessage: text },
    ),
  );
  toolTurn(session, text, { path: text }, text);
  toolTurn(session, "edit", {}, "", { diff: `+1 ${text}` });
  const images = ["image/png", "image/svg+xml", text].map((mimeType) => ({ type: "image", mimeType, data: text }));
  session.appendCustomMessageEntry(text, images, true);
  session.appendCompaction(text, null, 1);
  return session;
}
