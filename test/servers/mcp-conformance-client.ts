// Stands between the conformance runner and the binary, as a user would: configures the server, logs in when told
// to, and has the model call each tool.

import { answerDialogs, withBrowser, withServers } from "../mcp/servers.ts";
import { Rpc } from "../support/rpc.ts";
import { call, Workspace } from "../support/workspace.ts";

const MAX_LOGINS = 2;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const machineGrant = process.env.MCP_CONFORMANCE_SCENARIO.includes("client-credentials")
  ? "client_credentials"
  : undefined;

const oauth = {
  grantType: context.idp_id_token ? "cross_app_access" : machineGrant,
  clientId: context.client_id,
  clientSecret: context.client_secret,
  clientMetadataUrl: "https://conformance-test.local/client-metadata.json",
  privateKey: context.private_key_pem,
  algorithm: context.signing_algorithm,
  identity: context.idp_id_token && {
    tokenEndpoint: context.idp_token_endpoint,
    clientId: context.idp_client_id,
    idToken: context.idp_id_token,
  },
};

using w = new Workspace();
withBrowser(w);
withServers(w, { it: { url: process.argv.at(-1), oauth, exposure: "direct" } });
const rpc = new Rpc(w);
answerDialogs(rpc, ({ title, options }) => (title.includes("browser") ? undefined : { value: options?.[0] ?? "" }));

w.model.play(({ tools, messages }) => {
  const tool = tools.find((name) => name.startsWith("mcp__"));
  return tool && messages.at(-1).role === "user" ? call(tool, { a: 1, b: 2 }) : { text: "done" };
});

let from = 0;
for (let logins = 0; logins <= MAX_LOGINS; logins++) {
  await rpc.prompt("go");
  const wantsLogin = JSON.stringify(rpc.records.slice(from).filter(({ type }) => type !== "agent_end")).includes(
    "needs the user to log in",
  );
  if (!wantsLogin || logins === MAX_LOGINS) break;
  from = rpc.records.length;
  await rpc.send("prompt", { message: "/mcp login it" });
}
console.log(rpc.records.flatMap(({ method, message }) => (method === "notify" ? message : [])).join("\n"));
