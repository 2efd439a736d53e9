# The most accurate pipeline, for a symmetric body whose pressure was logged fast during the PIV run. It trains for
# minutes where latentflow.yaml trains for seconds. Point it at your own data with --set, or copy and edit it.
name: accurate-wake
steps:
  # The snapshots, and the pressure that was logged while they were taken.
  piv:
    uses: ingest-piv
    with: { files: sample/piv.npz, rateHz: 15, startS: 0.25 }
  pressure:
    uses: ingest-pressure
    with: { file: sample/cp_during_piv.npy, rateHz: 512, unit: cp, speedMs: 10, taps: sample/taps.csv }

  # A later run with no PIV. Its flow is the one to recover.
  fast:
    uses: ingest-pressure
    with: { file: sample/cp_fast.npy, rateHz: 512, unit: cp, speedMs: 10, taps: sample/taps.csv }

  # Learn a latent space of the fields, then the map from pressure into it, and score both on held-out frames.
  data:
    uses: normalize
    inputs: { flow: piv, pressure: pressure }
    with: { symmetry: mirror-y, test: 0.05 }
  vae:
    uses: train-pod
    inputs: { data: data }
    with: { modes: 128 }
  p2z:
    uses: train-p2z
    inputs: { data: data, latent: vae }
    with: { model: blend, width: 384, ensemble: 4, epochs: 60 }
  score:
    uses: evaluate
    inputs: { estimator: p2z, data: data }

  # Recover the fast flow, match its frames to snapshots of the same lift, and take its spectrum.
  wake:
    uses: infer
    inputs: { estimator: p2z, pressure: fast }
    with: { frames: 1024 }
  match:
    uses: synchronize
    inputs: { flow: wake, data: data }
  spectrum:
    uses: spod
    inputs: { flow: wake }
    with: { blockSize: 256, overlap: 200 }
