import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { TFJS_PACKAGE } from './versions.ts';

const PRELOADED = 'latentflow-libstdc++.so';

export const packageIn = (folder: string): string => join(folder, 'node_modules', TFJS_PACKAGE);
export const bindingIn = (folder: string): string => join(packageIn(folder), 'lib', 'napi-v8', 'tfjs_binding.node');
export const condaIn = (folder: string): string => join(folder, 'conda');
export const preloadIn = (folder: string): string => join(folder, 'preload', PRELOADED);

/** The operations of a small network are too short to split, so the threads also take several at once. */
export function threadEnvironment(threads: number): Record<string, string> {
  return { TF_NUM_INTRAOP_THREADS: String(threads), TF_NUM_INTEROP_THREADS: String(threads) };
}

export function tensorFlowEnvironment(folder: string): Record<string, string> {
  return {
    LATENTFLOW_TENSORFLOW: folder,
    TF_CPP_MIN_LOG_LEVEL: '3',
    // Batches of frames come and go all the time, and memory that glibc has handed back must be zeroed again.
    MALLOC_MMAP_THRESHOLD_: String(32 << 20),
    MALLOC_TRIM_THRESHOLD_: String(256 << 20),
    // By default TensorFlow uses its fastest convolutions and products on recent processors only.
    TF_ENABLE_ONEDNN_OPTS: '1',
    // Otherwise the first step takes all of a GPU's memory, and leaves none for those that run beside it.
    TF_FORCE_GPU_ALLOW_GROWTH: 'true',
    TF_CUDNN_DETERMINISTIC: '1',
    NVIDIA_TF32_OVERRIDE: '0',
    // The kernels that are compiled at their first use need libdevice and ptxas, and do not look for them in conda's folder.
    ...(existsSync(join(condaIn(folder), 'nvvm')) && { XLA_FLAGS: `--xla_gpu_cuda_data_dir="${condaIn(folder)}"` }),
    // conda's TensorFlow needs a newer libstdc++ than Node loads. LD_PRELOAD gets a bare name, as it splits at spaces.
    ...(existsSync(preloadIn(folder)) && {
      LD_PRELOAD: PRELOADED,
      LD_LIBRARY_PATH: [join(folder, 'preload'), process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
    }),
  };
}
