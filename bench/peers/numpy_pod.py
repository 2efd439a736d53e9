"""POD by the method of snapshots, in single precision: several times faster than NumPy's SVD of the frames.

usage: numpy_pod.py FLOW.npz MODES
"""
import json
import sys
import time

import numpy as np

started = time.perf_counter()
flow, count = np.load(sys.argv[1]), int(sys.argv[2])
snapshots = np.stack([flow["u"], flow["v"]], 1).reshape(len(flow["t"]), -1)
snapshots -= snapshots.mean(0, dtype="f8").astype("f4")
energy, mixing = np.linalg.eigh(snapshots @ snapshots.T)
energy, mixing = energy[::-1], mixing[:, ::-1][:, :count]
modes = (mixing / np.sqrt(energy[:count])).T @ snapshots
coefficients = mixing * np.sqrt(energy[:count])
print(json.dumps({"seconds": time.perf_counter() - started}))
