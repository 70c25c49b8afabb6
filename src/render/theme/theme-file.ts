import * as z from "zod";
import { messageOf, UserError } from "../../platform/errors.ts";
import { readJsonFile } from "../../platform/json-file.ts";
import { type Palette, resolvePalette, type ThemeFile } from "./palette.ts";

export function themeFileSchema(): z.ZodType<ThemeFile> {
  const colors = z.record(z.string(), z.union([z.string(), z.number()], "expected a colour or the name of a var"));
  return z.object({
    name: z.string().regex(/^[^/]+$/, 'a name cannot be empty or hold "/"'),
    appearance: z.enum(["dark", "light"]).optional(),
    vars: colors.optional(),
    colors,
    export: colors.optional(),
    workingIndicator: colors.optional(),
  });
}

/** Throws a UserError that names the file and what is wrong with it. */
export function readThemeFile(path: string): Palette {
  const file = readJsonFile(path, themeFileSchema(), { comments: true });
  if (!file) throw new UserError(`${path} is missing or empty. Put a theme in it, or remove it.`);
  try {
    return resolvePalette(file);
  } catch (error) {
    throw new UserError(`${path}: ${messageOf(error)}`);
  }
}
