// The trial's tasks, read from the TOML files in tasks/.

import { join } from "node:path";
import { z } from "zod";

const Project = z.discriminatedUnion("source", [
  z.strictObject({ source: z.literal("npm"), tests: z.string(), testDependencies: z.array(z.string()) }),
  z.strictObject({
    source: z.literal("debian"),
    tests: z.string(),
    /** The Debian release that carries each upstream version. */
    releases: z.record(z.string(), z.string()),
  }),
]);

const TaskEntry = z.strictObject({
  package: z.string(),
  from: z.string(),
  to: z.string(),
  prompt: z.string().trim(),
  /** A shell command that runs the hidden tests. */
  judge: z.string(),
});

type Project = z.infer<typeof Project>;

export interface Task extends z.infer<typeof TaskEntry> {
  name: string;
  set: string;
  project: Project;
}

async function readTable<T>(name: string, entry: z.ZodType<T>): Promise<Record<string, T>> {
  const text = await Bun.file(join(import.meta.dir, "tasks", `${name}.toml`)).text();
  return z.record(z.string(), entry).parse(Bun.TOML.parse(text));
}

const projects = await readTable("projects", Project);

async function readSet(set: string): Promise<Task[]> {
  return Object.entries(await readTable(set, TaskEntry)).map(([name, entry]) => {
    const project = projects[entry.package];
    if (!project) throw new Error(`task ${name}: add ${entry.package} to projects.toml`);
    return { ...entry, name, set, project };
  });
}

export const tasks: Task[] = (await Promise.all(["a", "b", "c"].map(readSet))).flat();

export function findTask(name: string): Task {
  const task = tasks.find((task) => task.name === name);
  if (!task) throw new Error(`no task ${name}; there are ${tasks.map((task) => task.name).join(", ")}`);
  return task;
}
