import { peerScript } from '../peer.ts';
import { newProject, runSpec, type StepSpec } from '../pipeline.ts';
import { type Row, race, under } from '../row.ts';
import { paperSpod, stepTiming } from '../specs.ts';
import { spodPeer } from '../spod-peer.ts';
import { FAST_HZ, writeFlow } from '../synthetic.ts';

const POD_MODES = 20;

export default (async (bench) => {
  const project = newProject(bench.folder);
  const file = await writeFlow(bench, 1024, FAST_HZ);
  const piv = { uses: 'ingest-piv', with: { files: file } };
  await runSpec(project, { steps: { piv } });
  const decompose = (modes: StepSpec) => runSpec(project, { steps: { piv, modes } });
  const spod = await decompose(paperSpod('piv'));
  const pod = await decompose({ uses: 'pod', inputs: { flow: 'piv' }, with: { modes: POD_MODES } });
  const races = [
    { method: 'SPOD', run: spod, peer: await spodPeer(file, Number(spod.steps.modes.metrics.peakHz)) },
    { method: 'POD', run: pod, peer: { ...(await peerScript('numpy_pod.py', [file, POD_MODES])), name: 'NumPy' } },
  ];
  return races.map(({ method, run, peer }) =>
    race(
      `${method} of 1,024 measured frames`,
      stepTiming(run, 'modes'),
      peer,
      4,
      under(2.5, run.peakBytes, 'of memory'),
    ),
  );
}) satisfies Row;
