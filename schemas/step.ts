import type * as z from 'zod';
import type { Kind } from './artifacts/index.ts';

export type Ports = Record<string, Kind>;

/** All that the planner knows of a step type. Help, the reference page and the JSON Schema derive from it. */
export interface StepType<
  Schema extends z.ZodObject = z.ZodObject,
  In extends Ports = Ports,
  Out extends Kind = Kind,
  Metric extends string = string,
> {
  summary: string;
  inputs: In;
  /** Takes inputs of any name and kind instead of fixed ones. */
  anyInputs?: true;
  /** Stays one step where its inputs have members, and gets them all, on the ports `PORT@MEMBER`. */
  gathers?: true;
  output: Out;
  /** What a sweep can rank by. One that is measured for each field or recording is reported as `NAME.FIELD` or `NAME@MEMBER`. */
  metrics: readonly Metric[];
  /** A strict object in which every setting has a `.describe()`. */
  settings: Schema;
  /** Settings that hold a path, a glob or a list of them. The key takes their content. */
  fileSettings?: readonly string[];
  /** For a step that runs a user's own program: the setting with its words. Its log and metrics are the program's. */
  programSetting?: string;
  /**
   * For a step that runs nothing: the id, or the start of it, of the stored artifact that it stands for. Where the step
   * has a `file`, the planner takes the id from that, and the run begins by copying the artifact into the store.
   */
  storedId?(settings: z.output<Schema>): string | undefined;
  /** What the key must also take of one setting's file names, where the step reads meaning from them. */
  keyedNames?(names: string[]): string[];
  tensorFlow?: true;
  /** The queue of a step that names none. Training has its own, so that it can go to GPU machines. */
  queue?: 'train';
  /** Fills the defaults that depend on other settings, such as a preset's. Throws InputError on a contradiction. */
  resolve?(settings: z.output<Schema>): z.output<Schema>;
  /** Checks what only the files' names can tell, which a cached result would not see. Throws InputError. */
  checkFileNames?(names: Record<string, string[]>, settings: z.output<Schema>): void;
  /**
   * How many of the machine's cores the step can use well. One by default. `share` divides them among the plan's steps
   * of this type, and suits a step that gains less from more cores than a sweep does from running side by side.
   */
  threads?(settings: z.output<Schema>, cores: number, share: number): number;
}

export function defineStep<
  Schema extends z.ZodObject,
  const In extends Ports,
  Out extends Kind,
  Metric extends string = never,
>(type: StepType<Schema, In, Out, Metric>): StepType<Schema, In, Out, Metric> {
  return type;
}
