import { childEnvironment } from "./environment.ts";
import { tryOr } from "./errors.ts";
import { OWN_PROCESS_GROUP } from "./process-tree.ts";
import { withheldVariables } from "./secrets/inheritance.ts";

/** Shows a web page in the user's browser, if there is one. Show the address too, since this may silently fail. */
export function openBrowser(address: string | URL): void {
  const url = URL.parse(String(address));
  // The system's opener would as readily run a file or another application's scheme.
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return;
  const options = { ...OWN_PROCESS_GROUP, env: childEnvironment(withheldVariables([])) };
  // Over SSH there is usually no opener.
  tryOr(() => Bun.spawn([...opener(), url.href], { ...options, stdio: ["ignore", "ignore", "ignore"] }).unref());
}

function opener(): string[] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  if (process.platform === "darwin") return ["open"];
  return process.platform === "win32" ? ["rundll32", "url.dll,FileProtocolHandler"] : ["xdg-open"];
}
