import { execa } from 'execa';
import { glob } from 'tinyglobby';
import { ensureTemporal } from '../runtime/install-temporal.ts';
import { ensureTensorFlow } from '../runtime/install-tensorflow.ts';

await import('./build.ts');
await ensureTemporal(console.error);
const { env } = await ensureTensorFlow(console.error);

const given = process.argv.slice(2);
const files = given.length > 0 ? given : (await glob('tests/**/*.test.ts')).sort();
const { exitCode } = await execa(process.execPath, ['--import', 'tsx', '--test', '--test-reporter=spec', ...files], {
  env: { ...env, TF_NUM_INTRAOP_THREADS: '1' },
  stdio: 'inherit',
  reject: false,
});
process.exitCode = exitCode ?? 1;
