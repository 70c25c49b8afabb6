// mcp-auth.json: `{version: 1, logins: {"<server name> <url>": Login}}`.

import { objectOf, PRIVATE_FILE_MODE, readJsonObject } from "atomic-agent/internal";
import { type JsonObject, updateJsonFile } from "atomic-agent/plugin";
import * as z from "zod";

const text = z.string().optional();
const loginSchema = z.object({
  client: z.looseObject({ client_id: z.string(), client_secret: text, issuer: text }).optional(),
  tokens: z
    .looseObject({ access_token: z.string(), token_type: z.string(), refresh_token: text, scope: text, issuer: text })
    .optional(),
  redirectUrl: text,
  /** All that the server has asked for so far. */
  scope: text,
});
export type Login = z.infer<typeof loginSchema>;

/** The stored login of one server. */
export class LoginStore {
  constructor(
    private readonly file: string,
    private readonly key: string,
  ) {}

  read(contents = readJsonObject(this.file)): Login {
    return loginSchema.catch({}).parse(objectOf(contents?.logins)[this.key]);
  }

  /** `change` runs under a lock that other processes respect. Undefined removes the login. */
  update(change: (login: Login) => Login | undefined | Promise<Login>): Promise<void> {
    const edit = async (contents: JsonObject): Promise<JsonObject> => {
      const logins = { ...objectOf(contents.logins), [this.key]: await change(this.read(contents)) };
      return { ...contents, version: 1, logins };
    };
    return updateJsonFile(this.file, edit, PRIVATE_FILE_MODE);
  }
}
