# Measured by `kiln-run --tune` on an NVIDIA H100 80GB HBM3 with driver 580. The shapes were
# 16384x4096, and for matmul 4096x4096x4096, 1024x1024x1024, 197x3072x768 and 64x4096x4096.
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
  - op: std/matmul
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "a.element_size == 4 && a.rank == 2 && a.shape[0] >= 3072 && a.shape[0] < 6144 && a.shape[1] >= 3072 && a.shape[1] < 6144"
      - "b.element_size == 4 && b.rank == 2 && b.shape[0] >= 3072 && b.shape[0] < 6144 && b.shape[1] >= 3072 && b.shape[1] < 6144"
      - "transpose_a == 0"
      - "transpose_b == 0"
    measured: {us: 2913.3, usual_us: 2913.3, tried: 94, of: 136}
  - op: std/matmul
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "a.element_size == 4 && a.rank == 2 && a.shape[0] >= 768 && a.shape[0] < 1536 && a.shape[1] >= 768 && a.shape[1] < 1536"
      - "b.element_size == 4 && b.rank == 2 && b.shape[0] >= 768 && b.shape[0] < 1536 && b.shape[1] >= 768 && b.shape[1] < 1536"
      - "transpose_a == 0"
      - "transpose_b == 0"
    measured: {us: 54.6, usual_us: 54.6, tried: 136, of: 136}
  - op: std/matmul
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "a.element_size == 4 && a.rank == 2 && a.shape[0] >= 192 && a.shape[0] < 384 && a.shape[1] >= 768 && a.shape[1] < 1536"
      - "b.element_size == 4 && b.rank == 2 && b.shape[0] >= 768 && b.shape[0] < 1536 && b.shape[1] >= 3072 && b.shape[1] < 6144"
      - "transpose_a == 0"
      - "transpose_b == 0"
    measured: {us: 35.7, usual_us: 35.7, tried: 136, of: 136}
  - op: std/matmul
    class: nvidia
    model: H100-80GB-HBM3
    precision: mixed
    storage: dense
    when:
      - "a.element_size == 2 && a.rank == 2 && a.shape[0] >= 3072 && a.shape[0] < 6144 && a.shape[1] >= 3072 && a.shape[1] < 6144"
      - "b.element_size == 2 && b.rank == 2 && b.shape[0] >= 3072 && b.shape[0] < 6144 && b.shape[1] >= 3072 && b.shape[1] < 6144"
      - "transpose_a == 0"
      - "transpose_b == 0"
    measured: {us: 317.8, usual_us: 317.8, tried: 26, of: 102}
  - op: std/matmul
    class: nvidia
    model: H100-80GB-HBM3
    precision: f32
    storage: dense
    when:
      - "a.element_size == 4 && a.rank == 2 && a.shape[0] >= 48 && a.shape[0] <= 64 && a.shape[1] >= 3072 && a.shape[1] < 6144"
      - "b.element_size == 4 && b.rank == 2 && b.shape[0] >= 3072 && b.shape[0] < 6144 && b.shape[1] >= 3072 && b.shape[1] < 6144"
      - "transpose_a == 0"
      - "transpose_b == 0"
    variant: fma_32x32
    params: {tile_m: 64, tile_n: 32, tile_k: 64, item_m: 8, item_n: 8, threads: 256, stages: 1}
    measured: {us: 63.0, usual_us: 71.1, tried: 28, of: 28}
