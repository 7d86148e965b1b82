# The kernels of every elementwise op.
variants:
  - name: packed1
    storages: [dense]
    params: {kiln_channels: 1}
    when: &packed ${require("kernels.picture.elementwise").condition(kiln_channels)}
    grid: &runs
      x: {size: dst.width, step: '${require("kernels.picture.elementwise").length(kiln_channels)}'}
      y: dst.height
      z: dst.shape[-4]
    attributes: &hint ['${require("kernels.picture.packed").hint()}']
    template: &run kernels/picture/elementwise.cl
  - {name: packed3, storages: [dense], params: {kiln_channels: 3}, when: *packed, grid: *runs, attributes: *hint, template: *run}
  - {name: packed4, storages: [dense], params: {kiln_channels: 4}, when: *packed, grid: *runs, attributes: *hint, template: *run}
  - name: flat
    storages: [dense]
    when: ${require("kernels.elementwise").flat_condition()}
    grid:
      i:
        size: dst.count
        step: ${require("kernels.elementwise").lanes()}
    params: {kiln_flat: true}
    largest_literal: 1
  # Neighbouring work-items take neighbouring memory: channels in dense, columns in slices.
  - name: strided
    storages: [dense]
    grid: {s: dst.slices, x: dst.width, y: dst.height, z: "dst.shape[-4]", b: "dst.shape[-5]"}
grid: {x: dst.width, y: dst.height, s: dst.slices, z: "dst.shape[-4]", b: "dst.shape[-5]"}
# A large step is worth a kernel of its own, and much sooner where its grid divides.
largest_literal: "dst.count <= 1 << (dst.shape[-4] * dst.shape[-5] == 1 ? 22 : 16) ? 1 : -1"
body: |
  ${require("kernels.elementwise")[params.kiln_flat and "flat" or "by_position"]()};
