import { join } from "node:path";
import type { Workspace } from "../support/workspace.ts";

/** One loopback server that stands in for every site and service that the web plugin knows. */
export function fakeWeb(w: Workspace, routes, config: object = {}) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      const body =
        request.method === "POST"
          ? await request
              .clone()
              .json()
              .catch(() => undefined)
          : undefined;
      requests.push({ method: request.method, path: pathname, headers: request.headers.toJSON(), body });
      const route = routes[pathname] ?? routes["*"];
      const answer = (await route?.(body, request)) ?? new Response("absent", { status: 404 });
      return answer instanceof Response ? answer : Response.json(answer);
    },
  });
  w.onDispose(() => void server.stop(true));
  const url = server.url.origin;
  const addresses = Object.fromEntries(
    ["exa", "exaMcp", "perplexity", "gemini", "githubApi"].map((name) => [`${name}Url`, `${url}/${name}`]),
  );
  // Another name for the same server, so that only some URLs count as GitHub's.
  const githubUrl = url.replace("127.0.0.1", "localhost");
  w.write(join(w.home, ".atomic/web-search.json"), JSON.stringify({ ...addresses, githubUrl, ...config }));
  w.env.ATOMIC_ALLOW_PRIVATE_URL_READS = "1";
  return { url, githubUrl, requests };
}

export const typed = (type: string, body) => () => new Response(body, { headers: { "content-type": type } });
