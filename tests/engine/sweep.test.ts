import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { rankVariants } from '../../activities/finish/close-run.ts';
import { readTable } from '../../artifacts/parquet.ts';
import { openStore } from '../../artifacts/store/open-store.ts';
import { checkRequest } from '../../engine/plan/make-plan.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { pendingState } from '../../schemas/run.ts';
import { awaitFlag, counted, countingProject } from '../support/counting.ts';

const measure = `node -p 'const { size, seed, model } = JSON.parse(process.env.PIPELINE_PARAMS); JSON.stringify({ loss: 100 / size + seed + (model === "deep" ? 0 : 10) })' > "$PIPELINE_OUT/metrics.json"`;
const base = {
  steps: {
    data: counted('data'),
    unused: counted('unused'),
    fit: counted('fit', {
      inputs: { data: 'data' },
      params: { size: 1, seed: 0 },
      script: `[ ! -e "$SIDE/broken" ]; ${measure}`,
      retry: { attempts: 1 },
    }),
  },
};
const sweep = {
  extends: 'base.yaml',
  steps: { unused: null },
  sweep: {
    grid: { 'fit.params.size': [10], 'fit.params.seed': [1, 3] },
    variants: { plain: {}, deep: { 'fit.params.model': 'deep' } },
    rank: 'fit.loss',
  },
};

test('a sweep shares steps, resumes as a whole, ranks over seeds and grows by only what is new', async () => {
  const lab = countingProject({ 'base.yaml': base, 'sweep.yaml': sweep });
  lab.side.write('broken', '');
  const failed = await lab.json('sweep', 'sweep.yaml');
  assert.deepEqual(
    [failed.status, failed.ranking, lab.executed()],
    ['failed', [], ['data', 'fit', 'fit', 'fit', 'fit']],
  );
  assert.equal(failed.step.data.variants.length, 4);

  rmSync(lab.side.path('broken'));
  const { run, ranking } = await lab.json('resume');
  assert.deepEqual(lab.executed(), ['fit', 'fit', 'fit', 'fit']);
  assert.deepEqual(
    ranking.map(({ variant, settings, mean, spread }) => ({ variant, settings, mean, spread })),
    [
      {
        variant: 'deep,fit.params.size=10',
        settings: { 'fit.params.model': 'deep', 'fit.params.size': 10 },
        mean: 12,
        spread: Math.SQRT2,
      },
      { variant: 'plain,fit.params.size=10', settings: { 'fit.params.size': 10 }, mean: 22, spread: Math.SQRT2 },
    ],
  );
  const stored = await readTable(lab.path('.latentflow', 'runs', run, 'ranking.parquet'));
  assert.deepEqual(
    stored.map(({ rank, mean, seeds }) => [rank, mean, seeds]),
    [
      [1, 12, 2],
      [2, 22, 2],
    ],
  );

  assert.match((await lab.pipeline('lineage', 'fit')).stderr, /differs between the variants/);
  assert.match((await lab.pipeline('lineage', 'deep/fit')).stderr, /Name one, such as "deep,/);
  const { nodes } = await lab.json('lineage', `${run}/fit.params.seed=3,deep,fit.params.size=10/fit`);
  const whole = await lab.json('lineage', `${run}/deep,fit.params.size=10,fit.params.seed=3/fit`);
  assert.deepEqual(whole.nodes, nodes);
  assert.deepEqual(nodes[0].settings.params, { size: 10, seed: 3, model: 'deep' });

  const grown = await lab.json('sweep', 'sweep.yaml', '--grid', 'fit.params.size=10,20', '--set', 'fit.params.seed=1');
  assert.deepEqual(
    [lab.executed(), grown.ranking[0].variant, grown.ranking[0].mean],
    [['fit', 'fit'], 'deep,fit.params.size=20', 6],
  );
});

test('steps run side by side', { skip: availableParallelism() < 2 }, async () => {
  const meet = (own, other) =>
    counted(own, { script: `touch "$SIDE/${own}"; ${awaitFlag(other)}`, timeout: 300, retry: { attempts: 1 } });
  const lab = countingProject({ 'spec.yaml': { steps: { a: meet('a', 'b'), b: meet('b', 'a') } } });
  assert.equal((await lab.json('run', 'spec.yaml')).status, 'succeeded');
});

test('a step that takes every core runs alone', async () => {
  const alone = (name) =>
    counted(name, {
      script: 'mkdir "$SIDE/busy"; sleep 0.3; rmdir "$SIDE/busy"',
      threads: 1024,
      retry: { attempts: 1 },
    });
  const lab = countingProject({ 'spec.yaml': { steps: { a: alone('a'), b: alone('b'), c: alone('c') } } });
  assert.equal((await lab.json('run', 'spec.yaml')).status, 'succeeded');
});

test('a lone training takes the spare cores, and those of a sweep share them', async () => {
  const lab = countingProject({});
  const [store, cores] = [await openStore({ store: lab.path('store') }), availableParallelism()];
  const threadsOf = async (request) => {
    const file = packageFile('pipelines', 'latentflow.yaml');
    const { steps } = await checkRequest(store, { file, folder: '.', set: [], grid: [], force: [], ...request });
    return steps.filter(({ uses }) => uses === 'train-p2z').map(({ threads }) => threads);
  };
  assert.deepEqual(await threadsOf({ command: 'run' }), [Math.min(4, cores)]);
  const seeds = Array.from({ length: cores + 1 }, (_, seed) => seed);
  assert.deepEqual(
    await threadsOf({ command: 'sweep', grid: [`p2z.seed=${seeds}`] }),
    seeds.map(() => 1),
  );
});

test('`best: highest` turns the ranking round', () => {
  const variants = [0, 1].map((index) => ({
    name: `v${index}`,
    named: `v${index}`,
    grid: {},
    settings: {},
    steps: { fit: index },
  }));
  const states = [0.2, 0.9].map((kept) => ({ ...pendingState(), status: 'ran', metrics: { kept } }));
  const order = (best) =>
    rankVariants({ plan: { variants, rank: 'fit.kept', best }, states }).map(({ variant }) => variant);
  assert.deepEqual(
    [order(undefined), order('highest')],
    [
      ['v0', 'v1'],
      ['v1', 'v0'],
    ],
  );
});
