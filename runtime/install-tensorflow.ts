import { installOnce, type Say } from './install-once.ts';
import { tensorFlowEnvironment } from './tensorflow-layout.ts';
import { type Receipt, tensorFlowFolder, tensorFlowReceipt } from './versions.ts';

export interface TensorFlowRuntime extends Receipt {
  /** What a process that loads TensorFlow must be started with. */
  env: Record<string, string>;
}

export async function ensureTensorFlow(say: Say): Promise<TensorFlowRuntime> {
  const target = tensorFlowFolder();
  if (!tensorFlowReceipt()) {
    const { assembleTensorFlow } = await import('./assemble-tensorflow.ts');
    await installOnce('TensorFlow', target, say, (folder) => assembleTensorFlow(folder, say));
  }
  const receipt = tensorFlowReceipt();
  if (!receipt) throw new Error(`The installation in ${target} is damaged. Delete it, and it is installed again.`);
  return { ...receipt, env: tensorFlowEnvironment(target) };
}
