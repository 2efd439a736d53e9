import { peerScript } from '../peer.ts';
import { type Row, race } from '../row.ts';
import { releasedVae } from '../specs.ts';
import { trainingRate } from '../training-rate.ts';

export default (async (bench) => {
  const ours = await trainingRate(bench, {}, releasedVae, { short: 1, long: 4 });
  const peer = await peerScript('torch_latentflow.py', ['stage-1', bench.size.height, bench.size.width]);
  return [race('Stage 1 step, `released`, batch 4', ours, { ...peer, name: 'PyTorch' }, 10)];
}) satisfies Row;
