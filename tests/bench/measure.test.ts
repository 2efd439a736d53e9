import assert from 'node:assert/strict';
import { test } from 'node:test';
import { measure } from '../../bench/measure.ts';
import { race, steadyRate } from '../../bench/row.ts';
import { tableLine } from '../../bench/table.ts';

test('peak memory is that of all descendants together', async () => {
  const hold = `"${process.execPath}" -e "globalThis.held = Buffer.alloc(200e6, 1); setTimeout(() => {}, 2000)"`;
  const { peakBytes } = await measure(['sh', '-c', `${hold} & (${hold}; true); wait`], {});
  assert.ok(peakBytes > 400e6 && peakBytes < 700e6, `${peakBytes} bytes`);
});

test('a program that fails is not timed', () =>
  assert.rejects(measure(['sh', '-c', 'echo broken >&2; exit 3'], {}), /exit code 3.*broken/s));

test('a steady rate leaves start-up out, and its line says whether the target is met', () => {
  const ours = steadyRate({ seconds: 3, peakBytes: 1e6 }, { seconds: 4, peakBytes: 2e6 }, 10);
  const peer = { name: 'Peer', seconds: 0.5, peakBytes: 9e6 };
  assert.equal(
    tableLine(race('Work', ours, peer, 4)),
    '| Work | 100 ms, 2 MB | Peer: 500 ms, 9 MB | 5× | 4× faster | yes |',
  );
  assert.match(tableLine(race('Work', ours, peer, 6)), /\*\*no\*\* \|$/);
});
