import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { openStore } from '../../artifacts/store/open-store.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { project, until } from '../support/cli.ts';
import { awaitFlag, counted, countingProject } from '../support/counting.ts';
import { needsConda } from '../support/programs.ts';
import { artifactsOf, trainingSteps } from '../support/training.ts';
import { s3Server, temporalServer } from './servers.ts';

const credentials = { accessKeyId: 'lab-key', secretAccessKey: 'a-secret-for-this-test' };

test('two workers that share only Temporal and a bucket', needsConda, async (t) => {
  const [temporal, s3] = await Promise.all([temporalServer(), s3Server(credentials)]);
  const workers = [];
  t.after(async () => {
    for (const { running } of workers) running.kill('SIGKILL');
    await Promise.all([temporal.stop(), s3.stop()]);
  });
  const config = `import type { Config } from 'latentflow';
    export default {
      temporal: { address: '${temporal.address}' },
      store: 's3://lab/team',
      s3: { endpoint: '${s3.endpoint}', accessKeyId: 'lab-key', secretAccessKey: process.env.LAB_SECRET, cacheGb: 0.005 },
    } satisfies Config;`;
  // Training must outlast the longest pause between two checkpoints.
  const steps = trainingSteps({ vaeEpochs: 2500, p2zEpochs: 20 });
  const sweep = { steps, sweep: { grid: { 'p2z.seed': [1, 2] }, rank: 'p2z.epochs' } };
  const lab = countingProject(
    { 'temporal.config.ts': config, 'sweep.yaml': sweep },
    { LAB_SECRET: credentials.secretAccessKey },
  );
  const machine = () =>
    project({ 'temporal.config.ts': config }, { LAB_SECRET: credentials.secretAccessKey, SIDE: lab.side.folder });
  const startWorker = () => {
    const own = machine();
    workers.push({ ...own, running: own.pipeline('worker') });
    return workers.at(-1);
  };
  const elsewhere = machine();
  const store = await openStore({ store: 's3://lab/team', s3: { endpoint: s3.endpoint, ...credentials } });
  const statusOf = async (name) => (await elsewhere.json('status')).step[name];

  await t.test('a sweep outlives its submitter, its source files and a worker, and equals a local run', async () => {
    const local = countingProject({ 'sweep.yaml': sweep }).json('sweep', 'sweep.yaml');
    cpSync(packageFile('pipelines', 'sample', 'piv.npz'), lab.path('piv.npz'));
    const submitted = await lab.json('sweep', 'sweep.yaml', '--set', 'piv.files=piv.npz', '--detach');
    assert.match(submitted.stderr, /No worker is free on queue default or train/);
    rmSync(lab.path('piv.npz'));
    const first = startWorker();
    await until('an epoch is done', async () => {
      const { progress } = await statusOf('vae');
      return progress?.unit === 'epoch' && progress.done > 1;
    });
    const checkpoint = async () => Promise.all((await store.walk('checkpoints')).map(({ key }) => store.hash(key)));
    const earlier = await checkpoint();
    await until('a later checkpoint is saved', async () =>
      (await checkpoint()).some((hash) => !earlier.includes(hash)),
    );
    startWorker();
    first.running.kill('SIGKILL');
    const finished = await elsewhere.json('status', '--follow');
    assert.equal(finished.status, 'succeeded', finished.stderr);
    assert.deepEqual([finished.step.vae.attempts, finished.step.vae.metrics.resumedFromEpoch > 0], [2, true]);
    assert.deepEqual(artifactsOf(finished), artifactsOf(await local));
    assert.equal(finished.ranking.length, 1);
    assert.match(readFileSync(finished.report, 'utf8'), /^<!doctype html>/i);
    assert.equal((await elsewhere.json('lineage', 'vae')).nodes.length, 4);
    assert.equal((await elsewhere.json('verify')).exitCode, 0);
    const [bucket] = readdirSync(workers[1].path('.latentflow/buckets'));
    const downloads = workers[1].path('.latentflow/buckets', bucket, 'downloads');
    assert.ok(readdirSync(downloads).reduce((sum, name) => sum + statSync(`${downloads}/${name}`).size, 0) <= 5e6);
  });

  const leak = `echo "[$LAB_SECRET]"; cat "$SIDE/notes"`;
  lab.side.write('notes', credentials.secretAccessKey);
  const held = (flag) => ({
    steps: {
      hold: counted(flag, { script: `${leak}; ${awaitFlag(flag)}`, retry: { attempts: 1 } }),
      after: counted('after', { inputs: { in: 'hold' } }),
    },
  });

  await t.test('restarting Temporal and S3 in mid-step loses nothing', async () => {
    lab.executed();
    lab.write('spec.yaml', held('restart'));
    const running = lab.json('run', 'spec.yaml');
    await until('the step runs', () => lab.all().includes('restart'));
    await Promise.all([temporal.stop(), s3.stop('SIGTERM')]);
    lab.side.write('restart', '');
    await Promise.all([temporal.start(), s3.start()]);
    const { status, stderr } = await running;
    assert.equal(status, 'succeeded', stderr);
    assert.deepEqual(lab.executed(), ['after', 'restart']);
  });

  await t.test('no secret reaches the store or the history, where steps have their names', async () => {
    assert.equal((await elsewhere.pipeline('logs', 'hold')).stdout, '[]\n[secret]');
    for (const folder of ['runs', 'results', 'origins']) {
      for (const { key } of await store.walk(folder))
        assert.ok(!(await store.get(key)).includes(credentials.secretAccessKey), key);
    }
    const { stdout } = await temporal.cli(
      'workflow',
      'show',
      '--workflow-id',
      (await elsewhere.json('status')).run,
      '--detailed',
    );
    assert.match(stdout, /activityId: 0 hold/);
    assert.ok(!stdout.includes(credentials.secretAccessKey) && !stdout.includes('executions'));
  });

  await t.test('another machine cancels a run, and a worker drains on SIGTERM', async () => {
    lab.write('spec.yaml', held('drain'));
    await lab.json('run', 'spec.yaml', '--detach');
    await until('the step runs', () => lab.all().includes('drain'));
    assert.equal((await elsewhere.json('cancel')).status, 'cancelled');
    await lab.json('resume', '--detach');
    await until('the step runs again', () => lab.all().filter((name) => name === 'drain').length === 2);
    workers[1].running.kill('SIGTERM');
    await once(workers[1].running.stderr, 'data');
    lab.side.write('drain', '');
    assert.equal((await workers[1].running).exitCode, 0);
    const { step, status } = await elsewhere.json('status');
    assert.deepEqual([status, step.hold.status, step.after.status], ['running', 'ran', 'pending']);
    assert.equal((await elsewhere.json('cancel')).status, 'cancelled');
  });
});
