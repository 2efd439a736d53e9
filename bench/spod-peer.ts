import { peerScript } from './peer.ts';
import type { Timing } from './row.ts';
import { PAPER_BLOCKS } from './specs.ts';

/** NumPy's time for the same frames, which counts only if it finds the same peak. */
export async function spodPeer(file: string, ourPeakHz: number): Promise<Timing & { name: string }> {
  const { blockSize, overlap } = PAPER_BLOCKS;
  const peer = await peerScript<{ peakHz: number; binHz: number }>('numpy_spod.py', [file, blockSize, overlap]);
  if (!(Math.abs(peer.peakHz - ourPeakHz) < peer.binHz)) {
    throw new Error(`NumPy finds the peak at ${peer.peakHz} Hz, and we at ${ourPeakHz} Hz.`);
  }
  return { ...peer, name: 'NumPy' };
}
