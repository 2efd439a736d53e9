import { execa } from 'execa';
import { glob } from 'tinyglobby';
import { ensureTemporal } from '../runtime/install-temporal.ts';
import { ensureTensorFlow } from '../runtime/install-tensorflow.ts';
import { threadEnvironment } from '../runtime/tensorflow-layout.ts';
import { ensureChromium } from './install-chromium.ts';

// `npm test` has just built. A test that is run by itself should see the code as it is now.
if (process.env.npm_lifecycle_event !== 'test') await import('./build.ts');
await ensureChromium();
await ensureTemporal(console.error);
const { env } = await ensureTensorFlow(console.error);

const given = process.argv.slice(2);
const files = given.length > 0 ? given : (await glob('tests/**/*.test.ts')).sort();
const { exitCode } = await execa(
  process.execPath,
  ['--import', 'tsx', '--test', '--test-reporter=spec', '--test-concurrency=2', ...files],
  {
    env: { ...env, ...threadEnvironment(1), AWS_EC2_METADATA_DISABLED: 'true' },
    stdio: 'inherit',
    reject: false,
  },
);
process.exitCode = exitCode ?? 1;
