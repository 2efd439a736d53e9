import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { messageOf } from '../schemas/errors.ts';
import type { Say } from './install-once.ts';
import { createCondaEnvironment, runTool } from './install-tools.ts';
import { bindingIn, packageIn, preloadIn, tensorFlowEnvironment } from './tensorflow-layout.ts';
import {
  CONDA_TENSORFLOW_VERSION,
  findConda,
  findProgram,
  hasNvidiaDriver,
  RECEIPT,
  type Receipt,
  TFJS_PACKAGE,
  TFJS_VERSION,
} from './versions.ts';

/** Some systems' Node comes without its headers. */
const HEADERS_PACKAGE = 'node-api-headers@1.5.0';
const COMPILER = 'compiler';

/** Multiplies two matrices, which on a GPU needs the driver and the CUDA libraries to work. */
const PROBE = `
  const binding = require(process.argv[1]);
  const id = binding.createTensor([1, 1], binding.TF_FLOAT, Float32Array.of(3));
  const [product] = binding.executeOp('MatMul', [], [id, id], 1);
  if (binding.tensorDataSync(product.id)[0] !== 9) throw new Error('TensorFlow multiplied wrongly');
  console.log(JSON.stringify({ version: binding.TF_Version, device: binding.isUsingGpuDevice() ? 'gpu' : 'cpu' }));`;

/** Fills an empty folder with TensorFlow.js, the native library and the binding between them. */
export async function assembleTensorFlow(folder: string, say: Say): Promise<void> {
  await writeFile(join(folder, 'package.json'), '{ "private": true }\n');
  const options = ['--prefix', folder, '--global=false', '--ignore-scripts', '--no-audit', '--no-fund'];
  const packages = [`${TFJS_PACKAGE}@${TFJS_VERSION}`, HEADERS_PACKAGE];
  await runTool(say, `Fetching ${packages[0]}`, ['npm', 'install', ...options, ...packages], { cwd: folder });
  const conda = findConda();
  const receipt = conda ? await fromConda(folder, conda, say) : await fromOwnInstaller(folder, say);
  if (hasNvidiaDriver() && receipt.device === 'cpu') say('  The GPU cannot be used, so training runs on the CPU.');
  await rm(join(folder, COMPILER), { recursive: true, force: true });
  await writeFile(join(folder, RECEIPT), JSON.stringify(receipt));
}

async function fromOwnInstaller(folder: string, say: Say): Promise<Receipt> {
  const cwd = packageIn(folder);
  await runTool(say, 'Downloading the TensorFlow library', ['npm', '--prefix', cwd, 'run', 'install'], { cwd });
  return probe(folder, say);
}

async function fromConda(folder: string, conda: string, say: Say): Promise<Receipt> {
  const compiler = findProgram('g++') ?? findProgram('clang++') ?? (await installCompiler(folder, conda, say));
  const install = async (build: 'cpu' | 'cuda'): Promise<Receipt> => {
    const prefix = join(folder, 'conda');
    await rm(prefix, { recursive: true, force: true });
    await createCondaEnvironment(say, conda, prefix, [`libtensorflow=${CONDA_TENSORFLOW_VERSION}=${build}*`]);
    await compileBinding(folder, prefix, compiler, say);
    return probe(folder, say);
  };
  try {
    if (hasNvidiaDriver()) return await install('cuda');
  } catch (error) {
    say(`  ${messageOf(error)}`);
  }
  return install('cpu');
}

async function installCompiler(folder: string, conda: string, say: Say): Promise<string> {
  const prefix = join(folder, COMPILER);
  await createCondaEnvironment(say, conda, prefix, ['gxx_impl_linux-64']);
  // This file only adds the environment to every program's library path, and breaks where that path has a space.
  for (const specs of await glob('lib/gcc/*/*/specs', { cwd: prefix, absolute: true })) await rm(specs);
  return join(prefix, 'bin', 'x86_64-conda-linux-gnu-g++');
}

async function compileBinding(folder: string, prefix: string, compiler: string, say: Say): Promise<void> {
  const binding = bindingIn(folder);
  const libraries = join(prefix, 'lib');
  await mkdir(dirname(binding), { recursive: true });
  await runTool(say, 'Compiling the binding', [
    compiler,
    ...['-shared', '-fPIC', '-O2', '-w', '-std=c++17', '-DNAPI_VERSION=8', '-DNODE_GYP_MODULE_NAME=tfjs_binding'],
    ...['-I', join(folder, 'node_modules', 'node-api-headers', 'include'), '-I', join(prefix, 'include')],
    ...['tfjs_backend.cc', 'tfjs_binding.cc'].map((name) => join(packageIn(folder), 'binding', name)),
    ...['-L', libraries, '-ltensorflow', '-ltensorflow_framework', '-o', binding],
    `-Wl,-rpath,$ORIGIN/${relative(dirname(binding), libraries)}`,
  ]);
  const preload = preloadIn(folder);
  await rm(preload, { force: true });
  await mkdir(dirname(preload), { recursive: true });
  await symlink(relative(dirname(preload), join(libraries, 'libstdc++.so.6')), preload);
}

async function probe(folder: string, say: Say): Promise<Receipt> {
  const command = [process.execPath, '--input-type=commonjs', '--eval', PROBE, bindingIn(folder)];
  return JSON.parse(await runTool(say, 'Checking that it runs', command, { env: tensorFlowEnvironment(folder) }));
}
