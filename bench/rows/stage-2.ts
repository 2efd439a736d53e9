import { peerScript } from '../peer.ts';
import { type Row, race } from '../row.ts';
import { releasedP2z, releasedVae } from '../specs.ts';
import { trainingRate } from '../training-rate.ts';

export default (async (bench) => {
  const ours = await trainingRate(bench, { vae: releasedVae(1) }, releasedP2z, { short: 2, long: 22 });
  const peer = await peerScript('torch_latentflow.py', ['stage-2', bench.size.height, bench.size.width]);
  return [race('Stage 2 step, `released`, batch 2', ours, { ...peer, name: 'PyTorch' }, 25)];
}) satisfies Row;
