# Measured by `kiln-run --tune` on an NVIDIA H100 80GB HBM3 with driver 580. The shape was 16384x4096.
kiln: 1
tuning:
  - op: std/softmax
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 12288 && src.shape[0] < 24576 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "axis == -1"
    measured: {us: 182.8, usual_us: 182.8, tried: 28, of: 28}
  - op: std/layer_norm
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 12288 && src.shape[0] < 24576 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "scale.present && scale.element_size == 4 && scale.rank == 1 && scale.shape[0] >= 3072 && scale.shape[0] < 6144"
      - "axis == -1"
      - "bias.present && bias.element_size == 4 && bias.rank == 1 && bias.shape[0] >= 3072 && bias.shape[0] < 6144"
    measured: {us: 188.8, usual_us: 188.8, tried: 28, of: 28}
  - op: std/sum
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 12288 && src.shape[0] < 24576 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "axes.length == 1 && axes[0] == 0"
      - "keep_dims == 0"
    measured: {us: 96.3, usual_us: 96.3, tried: 31, of: 31}
  - op: std/sum
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 12288 && src.shape[0] < 24576 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "axes.length == 1 && axes[0] == 1"
      - "keep_dims == 0"
    measured: {us: 88.5, usual_us: 88.5, tried: 31, of: 31}
