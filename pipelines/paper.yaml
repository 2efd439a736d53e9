# The paper's settings, for those who have its data. Put the three inputs in a folder `paper/` beside this file, or
# point at them with --set. Training takes many hours; an interrupted run goes on where it stopped.
name: paper
steps:
  # 1,200 DaVis CSV snapshots at 15 Hz, and one row of Cp for each.
  piv:
    uses: ingest-piv
    with: { files: paper/piv/B*.csv, rateHz: 15 }
  # ASSUMED: the paper gives no tap positions. paper-taps.csv spaces the taps evenly round its 65 × 20 mm body, in
  # an order that was inferred from the values in Cp_1200.npy: 12 along one side from the rear, 3 on the front, 12
  # along the other side and 3 on the rear. Only lift and drag, and so `match`, depend on it. If the first side is
  # really the upper one, the sign of the lift is reversed.
  pressure:
    uses: ingest-pressure
    with: { file: paper/Cp_1200.npy, rateHz: 15, unit: cp, speedMs: 10, taps: paper-taps.csv }
  # 30,000 samples at 512 Hz.
  fast:
    uses: ingest-pressure
    with: { file: paper/Cp_30000.npy, rateHz: 512, unit: cp, speedMs: 10, taps: paper-taps.csv }

  data:
    uses: normalize
    inputs: { flow: piv, pressure: pressure }
  # `paper` follows the text. `released` follows the authors' code, which differs.
  vae:
    uses: train-vae
    inputs: { data: data }
    with: { preset: paper }
  p2z:
    uses: train-p2z
    inputs: { data: data, latent: vae }
    with: { preset: paper }
  score:
    uses: evaluate
    inputs: { estimator: p2z, data: data }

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
    with: { blockSize: 256, overlap: 200, components: [u] }
