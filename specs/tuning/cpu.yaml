# Measured by `kiln-run --tune` with PoCL 3.1 on two cores of an AMD EPYC, at 1024x1024x1024 for
# matmul and 4096x4096 for the rest.
kiln: 1
tuning:
  - op: std/matmul
    class: cpu
    precision: f32
    storage: dense
    when:
      - "a.element_size == 4 && a.rank == 2 && a.shape[0] >= 768 && a.shape[0] < 1536 && a.shape[1] >= 768 && a.shape[1] < 1536"
      - "b.element_size == 4 && b.rank == 2 && b.shape[0] >= 768 && b.shape[0] < 1536 && b.shape[1] >= 768 && b.shape[1] < 1536"
      - "transpose_a == 0"
      - "transpose_b == 0"
      - "device.vector_width == 8 && device.compute_units == 2"
    measured: {us: 17403.6, usual_us: 17403.6, tried: 39, of: 39}
  - op: std/softmax
    class: cpu
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 3072 && src.shape[0] < 6144 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "axis == -1"
      - "device.vector_width == 8 && device.compute_units == 2"
    measured: {us: 16472.7, usual_us: 16472.7, tried: 21, of: 21}
  - op: std/layer_norm
    class: cpu
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 3072 && src.shape[0] < 6144 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "!scale.present"
      - "axis == -1"
      - "!bias.present"
      - "device.vector_width == 8 && device.compute_units == 2"
    measured: {us: 9528.3, usual_us: 9528.3, tried: 21, of: 21}
  - op: std/sum
    class: cpu
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 3072 && src.shape[0] < 6144 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "axes.length == 1 && axes[0] == 0"
      - "keep_dims == 0"
      - "device.vector_width == 8 && device.compute_units == 2"
    measured: {us: 12059.1, usual_us: 12059.1, tried: 21, of: 21}
  - op: std/sum
    class: cpu
    precision: f32
    storage: dense
    when:
      - "src.element_size == 4 && src.rank == 2 && src.shape[0] >= 3072 && src.shape[0] < 6144 && src.shape[1] >= 3072 && src.shape[1] < 6144"
      - "axes.length == 1 && axes[0] == 1"
      - "keep_dims == 0"
      - "device.vector_width == 8 && device.compute_units == 2"
    measured: {us: 4793.5, usual_us: 4793.5, tried: 21, of: 21}
