export type { Config } from '../schemas/config.ts';
export type { RunDocument, StepDocument } from '../schemas/run-document.ts';
export { type FlowFrames, type OpenedArtifact, openArtifact } from './open-artifact.ts';
export { type RunOptions, run, sweep } from './run.ts';
