# The CPU's forms of the reductions and normalisations, for `outer` matrices of n rows by `inner` columns.
kiln: 1
op: fold_cpu_short
abstract: true
variants:
  - name: cpu_short
    classes: [cpu]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, flat, size <= largest && outer >= 128]
    params: {group: 1, largest: 512}
    let:
      size: n * inner
      task: 128 * max(1, min(256 / size, outer / (512 * device.compute_units)))
      ahead: max(128 * size, 1024)
      tasks: outer / task
    template: kernels/reduce/cpu/short.cl
    grid: {item: tasks}
    workgroup: [1]
---
kiln: 1
op: fold_cpu_held
abstract: true
variants:
  - name: cpu_held
    classes: [cpu]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, flat, "rows ? n >= 48 && steps <= longest : inner >= 48 && n <= 32"]
    params: {group: 1, longest: 2048}
    let:
      steps: "rows ? ceil_div(n, 16) : n"
      ragged: n - 16 * (steps - 1)
      blocks: ceil_div(inner, 16)
      ahead: "rows ? max(n, 512) : 64"
      task: max(1, min(4096 / steps, outer * blocks / (4 * device.compute_units)))
    template: kernels/reduce/cpu/held.cl
    grid: {item: "ceil_div(outer * blocks, task)"}
    workgroup: [1]
---
kiln: 1
op: fold_cpu
abstract: true
variants:
  - name: cpu_split
    classes: [cpu]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, flat, height >= 256 && size >= 262144 && strips < shares]
    params: {group: 1, batch: 6, span: 4, split: 1}
    retired_params: lanes
    largest_literal: 1
    let: &strips
      size: n * inner
      widest: ${backend == "opencl" and 4096 or 128} # A shader has little private memory.
      # Enough rows to fill whole vectors, unless merging them afterwards would cost more.
      stack: "inner >= min(64, widest / 16) ? 1 : 1 << log2(min(16 / min(16, inner & -inner), max(1, 16 / inner, n / 16)))"
      pitch: stack * inner
      height: ceil_div(n, stack)
      # The rows that are whole, and those whose last vector also lies within the matrix.
      whole_rows: "size < 16 ? 0 : n / stack"
      safe_rows: "max(0, size - (-pitch & 15)) / pitch"
      strip: round_up(ceil_div(pitch, max(ceil_div(pitch, widest), narrowed)), 16)
      strips: ceil_div(pitch, strip)
      near: "strip >= 512 ? 128 : pitch * max(span, 512 / strip)"
      ahead: pitch * max(batch, 1024 / strip)
      # The device's threads share few matrices by narrower strips, or by parts of their rows.
      shares: ceil_div(4 * device.compute_units, outer)
      narrowed: "stack > 1 || split ? 1 : min(pitch / 128, shares)"
      part_rows: "split ? round_up(max(64, ceil_div(height * strips, shares)), batch) : height"
      parts: ceil_div(height, part_rows)
    scratch:
      # A state is at most three vectors.
      partials: {type: buffer, of: int, length: outer * strips * parts * strip * 3}
    steps:
      - {name: gather, template: kernels/reduce/cpu/gather.cl, grid: {item: outer * strips * parts}, workgroup: [1]}
      - {name: finish, template: kernels/reduce/cpu/finish.cl, grid: {item: outer * strips * finishing_parts}, workgroup: [1]}
  - name: cpu
    classes: [cpu]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, flat]
    params: {group: 1, batch: 6, span: 4, split: 0}
    retired_params: lanes
    largest_literal: 1
    let: *strips
    template: kernels/reduce/cpu/whole.cl
    grid: {item: outer * strips}
    workgroup: [1]
---
kiln: 1
op: fold_cpu_split
abstract: true
variants: [] # Now part of fold_cpu. Specs that take it in still load.
