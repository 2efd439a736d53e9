"""Welch SPOD with NumPy and SciPy.

usage: numpy_spod.py FLOW.npz BLOCK OVERLAP
FLOW.npz holds u and v as (time, y, x), and t in seconds. Weights are ones.
"""
import json
import sys
import time

import numpy as np
from scipy import fft


def spod(snapshots, rate_hz, block, overlap, modes=3):
    """Return frequencies, eigenvalues as a one-sided density (frequency, block) and leading modes."""
    hop = block - overlap
    count = (len(snapshots) - overlap) // hop
    window = np.hamming(block).astype(snapshots.dtype)
    window = window / float(np.sqrt(rate_hz * (window**2).sum()))
    centred = snapshots - snapshots.mean(0, dtype="f8").astype(snapshots.dtype)
    spectra = np.stack([fft.rfft(centred[k * hop :][:block] * window[:, None], axis=0, workers=-1) for k in range(count)], 1)
    values, shapes = [], []
    for q in spectra:
        energy, mixing = np.linalg.eigh(q.conj() @ q.T / count)
        energy, mixing = energy[::-1], mixing[:, ::-1][:, :modes]
        values.append(energy)
        shapes.append((mixing / np.sqrt(count * energy[:modes])).T @ q)
    values = np.array(values)
    values[1 : (block + 1) // 2] *= 2
    return fft.rfftfreq(block, 1 / rate_hz), values, np.array(shapes)


if __name__ == "__main__":
    started = time.perf_counter()
    flow = np.load(sys.argv[1])
    t = flow["t"]
    snapshots = np.stack([flow["u"], flow["v"]], 1).reshape(len(t), -1).astype("f4", copy=False)
    frequency, eigenvalues, modes = spod(snapshots, (len(t) - 1) / (t[-1] - t[0]), int(sys.argv[2]), int(sys.argv[3]))
    peak = 1 + eigenvalues[1:, 0].argmax()
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "peakHz": frequency[peak], "binHz": frequency[1]}))
