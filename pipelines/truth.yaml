# The sample is simulated, so the recovered flow can be scored against the true one.
extends: latentflow.yaml
steps:
  truth:
    uses: ingest-piv
    with: { files: sample/truth.npz }
  check:
    uses: compare
    inputs: { flow: wake, truth: truth }
