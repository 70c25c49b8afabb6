import { expect, test } from "bun:test";
import { join } from "node:path";
import { TestTerminal } from "../support/terminal.ts";
import { extension, PackageWorkspace } from "./support.ts";

const saying = (name: string, text = name) => ({ "index.ts": extension(name, `"${text}"`) });

test("a project's packages are installed at start-up, but never offline or untrusted, and follow their pins", async () => {
  using w = new PackageWorkspace();
  for (const version of ["1", "2"]) {
    await w.publish("tools", `${version}.0.0`, saying("a", `npm ${version}`));
    w.commit("u/r", saying("b", `git ${version}`), `v${version}`);
  }
  const pin = (version: number) =>
    w.write(
      ".atomic/settings.json",
      JSON.stringify({ packages: [`npm:tools@${version}.0.0`, `git:git.test/u/r@v${version}`] }),
    );
  pin(1);
  await expect(w.loaded("--approve")).rejects.toThrow('Run "atomic install npm:tools@1.0.0 -l"');
  w.goOnline();
  expect([await w.loaded(), w.requests]).toEqual([[], []]);
  expect(await w.loaded("--approve")).toEqual(["npm 1", "git 1"]);
  pin(2);
  expect(await w.loaded("--approve")).toEqual(["npm 2", "git 2"]);
  w.requests.length = 0;
  expect([(await w.run(["--approve", "-p", "go"])).stderr, w.requests]).toEqual(["", []]);
});

test("sessions that start together install a package once", async () => {
  using w = new PackageWorkspace({ settings: { packages: ["npm:tools"] } });
  await w.publish("tools", "1.0.0", saying("a"));
  w.goOnline();
  expect(
    await Promise.all(
      [1, 2, 3]
        .map(() => w.spawn(["--mode", "rpc"]))
        .map((child) => {
          void child.stdin.end();
          return child.exited;
        }),
    ),
  ).toEqual([0, 0, 0]);
  expect(w.requests).toEqual(["tools", "tools/-/1.0.0.tgz"]);
});

test("a package that cannot be installed stops a headless run, since it may be a guard, and is tried once", async () => {
  using w = new PackageWorkspace({ settings: { packages: ["npm:absent"], defaultProjectTrust: "always" } });
  w.write("AGENTS.md", "");
  w.goOnline();
  await expect(w.loaded()).rejects.toThrow(/could not be installed.*404.*may be a guard/s);
  expect([await w.loaded("-ne"), w.requests]).toEqual([[], ["absent"]]);
});

test("what pi or npm -g installed is used where it is, and remove turns it off without writing to pi's folder", async () => {
  using w = new PackageWorkspace();
  w.readPiFolders();
  w.goOnline();
  w.env.npm_config_prefix = join(w.root, "global");
  const theirs = '{"packages":["npm:old","npm:global"]}';
  const path = w.write("../home/.pi/agent/settings.json", theirs);
  w.write("../home/.pi/agent/npm/node_modules/old/index.ts", extension("old"));
  w.write("../global/lib/node_modules/global/index.ts", extension("global"));
  expect(await w.loaded()).toEqual(["old", "global"]);
  expect((await w.run(["remove", "npm:old"])).stdout).toContain("Turned off npm:old");
  expect([await w.loaded(), w.text(path), w.requests]).toEqual([["global"], theirs, []]);

  await w.publish("old", "2.0.0", saying("old", "new"));
  await w.run(["install", "npm:old"]);
  expect(await w.loaded()).toEqual(["new", "global"]);
});

test("-e tries a remote package without changing the settings, keeps it current, and uses its copy offline", async () => {
  using w = new PackageWorkspace();
  const given = ["-e", "npm:tools", "-e", "git:git.test/u/r"];
  await expect(w.loaded(...given)).rejects.toThrow("needs the network");
  w.goOnline();
  for (const version of ["1", "2"]) {
    await w.publish("tools", `${version}.0.0`, saying("a", `npm ${version}`));
    w.commit("u/r", saying("b", `git ${version}`));
    expect(await w.loaded("-ne", ...given)).toEqual([`npm ${version}`, `git ${version}`]);
  }
  await w.publish("tools", "3.0.0", saying("a"), { dependencies: { unpublished: "1" } });
  expect(await w.loaded(...given)).toEqual(["npm 2", "git 2"]);
  expect([await w.loaded("--offline", ...given), w.settings().packages]).toEqual([["npm 2", "git 2"], undefined]);
});

test("the terminal interface shows the install, and /reload takes up all of an updated package", async () => {
  using w = new PackageWorkspace({ settings: { packages: ["npm:tools"] } });
  const publish = (version: string) =>
    w.publish("tools", version, {
      "lib/words.ts": `export const words = "release ${version}";`,
      "extensions/a.ts": `import { words } from "../lib/words.ts";
        export default (pi) => pi.on("session_start", (_event, ctx) => ctx.ui.setStatus("a", words));`,
    });
  await publish("1.0.0");
  w.goOnline();
  const answer = Promise.withResolvers<void>();
  w.stall = answer.promise;
  const terminal = new TestTerminal(w);
  await terminal.shows("Installing npm:tools…");
  answer.resolve();
  await terminal.shows("release 1.0.0");
  await terminal.hides("Installing");
  await publish("2.0.0");
  expect(await w.run(["update", "tools"])).toMatchObject({ code: 0 });
  await terminal.submit("/reload");
  await terminal.shows("release 2.0.0");
});

test("offline, the remedy that is named for one of pi's packages that is missing lets runs start again", async () => {
  using w = new PackageWorkspace();
  w.readPiFolders();
  w.write("../home/.pi/agent/settings.json", '{"packages":["npm:absent"]}');
  await expect(w.loaded()).rejects.toThrow('"atomic remove npm:absent"');
  await w.run(["remove", "npm:absent"]);
  expect([await w.loaded(), w.requests]).toEqual([[], []]);
});
