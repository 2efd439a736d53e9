import * as z from 'zod';

export const columnChoice = z.union([z.string().min(1), z.number().int().positive()]);

export const decimal = z
  .enum(['.', ','])
  .optional()
  .describe("The decimal mark in this step's text files, for the few that do not show it.");

/** Takes a unit in any letter case, as people type it. */
export function unitChoice<const Name extends string>(names: Name[]): z.ZodType<Name> {
  const usual = (given: unknown): unknown =>
    names.find((name) => name.toLowerCase() === String(given).toLowerCase()) ?? given;
  return z.preprocess(usual, z.enum(names));
}
