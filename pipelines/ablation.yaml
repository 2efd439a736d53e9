# The paper's Appendix C on the sample wake: pipeline sweep ablation.yaml
# Each variant changes one choice of the paper's design: a convolutional VAE, and a residual network on one instant
# of pressure. The networks are small and trained briefly, so that the sweep takes minutes.
extends: latentflow.yaml
name: ablation
steps:
  vae:
    with: { latentDim: 32, depth: 3, encoderWidths: [16, 32, 64], decoderWidths: [32, 16], hiddenWidth: 256, epochs: 15 }
  p2z:
    with: { model: residual, history: 0, blocks: 3, dropout: 0.2, ensemble: 1 }
  fast: null
  wake: null
  match: null
  spectrum: null
sweep:
  grid: { p2z.seed: [1, 2] }
  variants:
    residual-dropout: {}
    residual: { p2z.dropout: 0 }
    plain: { p2z.model: mlp, p2z.dropout: 0 }
    one-block: { p2z.blocks: 1 }
    five-blocks: { p2z.blocks: 5 }
    shallow-vae: { vae.depth: 2 }
    deep-vae: { vae.depth: 4 }
    small-latent: { vae.latentDim: 8 }
    large-latent: { vae.latentDim: 128 }
  rank: score.validationError
