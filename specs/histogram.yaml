kiln: 1
op: histogram
doc: Counts the values of each channel in bins of equal width. Values outside the range, and NaN, are not counted.
args:
  src: {type: tensor, of: [FLT, uchar, ushort], doc: '[H, W, C] or [N, H, W, C], with at most 4 channels.'}
  bins: {type: int, default: 256, doc: At most 65536.}
  low: {type: float, default: 0.0, doc: Where the first bin starts. For integers it and high are rounded up.}
  high: {type: float, default: 0.0, doc: 'Where the last bin ends, which is not counted. Zero: count up to white, and that too.'}
  dst:
    type: tensor
    access: write
    of: int
    storage: dense
    rank: "src.rank - (src.channels == 1 ? 2 : 1)"
    shape: "i == src.rank - (src.channels == 1 ? 3 : 2) ? bins : i == 0 && src.rank == 4 ? src.batch : src.channels"
    doc: '[bins] for one channel, and [C, bins] for more. A batch goes before those.'
let:
  tallies: src.channels * bins
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - {check: src.channels >= 1 && src.channels <= 4, message: src must have from 1 to 4 channels}
  - {check: bins >= 1 && bins <= 65536, message: bins must be from 1 to 65536}
  - {check: high > low || high == 0, message: high must be above low}
variants:
  - name: bytes1
    storages: [dense]
    params: {packed: 1, room: 256}
    when: &bytes
      - src.element_size == 1 && bins == 256 && low == 0 && (high == 0 || high == 256)
      - ${require("kernels.picture.packed").condition({ src = packed })}
    scratch: &scratch
      totals: {type: buffer, of: int, access: read_write, length: src.batch * tallies}
    steps: &steps
      - {name: clear, grid: {i: src.batch * tallies}, body: 'args.totals.Write(0, i);'}
      - name: count
        guard: false
        workgroup: ['${class.gpu and 128 or 1}']
        grid:
          member: ${class.gpu and 128 or 1}
          part: "min(src.height, ceil_div(src.height * src.width, ${class.gpu and 8192 or 32768}))"
          b: src.batch
        template: kernels/histogram/count.cl
      - name: write
        grid: {s: dst.slices, x: dst.width, y: dst.height}
        template: kernels/histogram/write.cl
  - {name: bytes3, storages: [dense], params: {packed: 3, room: 768}, when: *bytes, scratch: *scratch, steps: *steps}
  - {name: bytes4, storages: [dense], params: {packed: 4, room: 1024}, when: *bytes, scratch: *scratch, steps: *steps}
  - {name: few_bins, params: {room: 3072}, when: tallies <= room, scratch: *scratch, steps: *steps}
scratch: *scratch
steps: *steps
