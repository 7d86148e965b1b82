% -- Any permutation on a CPU. Each tile is read into private memory, in the order of dst, and then written run
% -- by run. The cache cannot guess where the next run is, so both halves fetch ahead.
% if backend ~= "opencl" then unsupported("a shader has too little private memory") end
% local bits = args.src.element == types.half and not args.dst.linked
% local T = bits and types.ushort or args.src.element.float and types.float or args.src.compute
% include("kernels/move/cpu_tiles.cl")
% include("kernels/cpu/cache.cl")
% include("kernels/cpu/square.cl", { T = T })
% include("kernels/cpu/store.cl", { T = T, width = 16, bits = bits })
% prelude(function()
typedef struct __attribute__((packed)) { ${T}8 all; } eight;
typedef struct __attribute__((packed)) { ${T}16 all; } sixteen;
typedef struct { int count, from, pitch; } tile_loop;
% if bits then
%   -- Halves need not be converted to be moved.
#define READ_ONE(i) ((const __global ushort *)args.src.GetPtr())[i]
#define READ_EIGHT(i) ((const __global eight *)(args.src.GetPtr() + (i)))->all
% else
#define READ_ONE(i) args.src.Load<${T}>(i)
#define READ_EIGHT(i) args.src.Load<${T}8>(i)
% end

% -- These three read the planes of `x` by `y` elements. A ragged end overlaps what is before it.
KILN_INLINE void read_runs(KILN_PARAMS, ${T} *tile, int from, tile_loop x, tile_loop y, int next) {
  for (int j = 0; j < y.count; j++, from += y.from, tile += y.pitch)
    for (int step = 0; step < x.count; step += 8) {
      const int i = min(step, x.count - 8);
      FETCH(args.src.GetPtr() + from + i + next);
      ((eight *)(tile + i))->all = READ_EIGHT(from + i);
    }
}

KILN_INLINE void read_squares(KILN_PARAMS, ${T} *tile, int from, tile_loop x, tile_loop y, int next) {
  for (int down = 0; down < y.count; down += 8)
    for (int across = 0; across < x.count; across += 8) {
      const int i = min(across, x.count - 8), j = min(down, y.count - 8), at = from + j * y.from + i;
      ${T}8 square[8];
#pragma unroll
      for (int k = 0; k < 4; k++) FETCH(args.src.GetPtr() + at + (k + (across & 8) / 2) * y.from + next);
#pragma unroll
      for (int k = 0; k < 8; k++) square[k] = READ_EIGHT(at + k * y.from);
      transpose_square(square);
#pragma unroll
      for (int k = 0; k < 8; k++) ((eight *)(tile + (i + k) * x.pitch + j))->all = square[k];
    }
}

% -- Neighbouring rows share their lines, and take turns at fetching them.
KILN_INLINE void read_elements(KILN_PARAMS, ${T} *tile, int from, tile_loop x, tile_loop y, int next, int turn) {
  for (int j = 0; j < y.count; j++, from += y.from, tile += y.pitch) {
    int i = 0;
    for (; i + 8 <= x.count; i += 8) {
      FETCH(args.src.GetPtr() + from + (i + (turn + j & 7)) * x.from + next);
#pragma unroll
      for (int k = i; k < i + 8; k++) tile[k * x.pitch] = READ_ONE(from + k * x.from);
    }
#pragma nounroll
    for (; i < x.count; i++) tile[i * x.pitch] = READ_ONE(from + i * x.from);
  }
}

KILN_INLINE void swap_loops(tile_loop *a, tile_loop *b) {
  const tile_loop first = *a;
  *a = *b, *b = first;
}

% -- The next tile lies `next` elements on.
KILN_INLINE void read_tile(KILN_PARAMS, ${T} *tile, const tiling *t, const tile_place *place, int next) {
  tile_loop loops[5];
  for (int i = 0; i < 5; i++) loops[i] = (tile_loop){place->count[t->order[i]], t->axes[t->order[i]].from, t->axes[t->order[i]].pitch};
  const bool vectors = loops[0].from == 1 && loops[0].count >= 8 && place->count[0] >= 8, runs = t->order[0] == 0;
  for (int i = 1; i < 5; i++) {
    if (vectors && t->order[i] == 0) swap_loops(loops + 1, loops + i);
    if (!vectors && loops[0].count < min(16, loops[i].count)) swap_loops(loops, loops + i);
  }
  for (int c = 0, turn = 0; c < loops[4].count; c++)
    for (int b = 0; b < loops[3].count; b++)
      for (int a = 0; a < loops[2].count; a++, turn += loops[1].count) {
        const int from = place->from + a * loops[2].from + b * loops[3].from + c * loops[4].from;
        ${T} *plane = tile + a * loops[2].pitch + b * loops[3].pitch + c * loops[4].pitch;
        if (!vectors) read_elements(KILN_ARGS, plane, from, loops[0], loops[1], next, turn);
        else if (runs) read_runs(KILN_ARGS, plane, from, loops[0], loops[1], next);
        else read_squares(KILN_ARGS, plane, from, loops[0], loops[1], next);
      }
}

KILN_INLINE void write_run(KILN_PARAMS, const ${T} *run, int to, int length, int ahead) {
% if not args.dst.linked and args.dst.element.bits >= 32 then
  if (args.streams) {
%   -- Whole lines of a large output go past the cache, which then need not read them first.
    const int head = min(length, (int)(-(size_t)(args.dst.GetPtr() + to) / sizeof(${T}) & 15)), tail = length - (length - head & 15);
    if (head) FETCH(args.dst.GetPtr() + to + ahead);
    if (tail < length) FETCH(args.dst.GetPtr() + to + length - 1 + ahead);
    store_dst(KILN_ARGS, ((const sixteen *)run)->all, to, head);
    for (int i = head; i < tail; i += 16) STREAM(((const sixteen *)(run + i))->all, (__global ${T}16 *)(args.dst.GetPtr() + to + i));
    store_dst(KILN_ARGS, ((const sixteen *)(run + tail))->all, to + tail, length - tail);
    return;
  }
% end
  for (int i = 0; i < length; i += 16) {
    FETCH(args.dst.GetPtr() + to + i + ahead);
    store_dst(KILN_ARGS, ((const sixteen *)(run + i))->all, to + i, length - i);
  }
}

KILN_INLINE void write_tile(KILN_PARAMS, const ${T} *tile, const tiling *t, const tile_place *place) {
  const tile_axis *axes = t->axes;
  int length = 1, count[5];
  for (int i = 0; i < 5; i++) {
    count[i] = i < t->run_axes ? 1 : place->count[i];
    length *= i < t->run_axes ? place->count[i] : 1;
  }
  int ahead = 512;
  for (int i = 4; i > 0 && length < 512; i--) ahead = count[i] > 1 ? 8u * axes[i].to : ahead;
  for (int d = 0; d < count[4]; d++)
    for (int c = 0; c < count[3]; c++)
      for (int b = 0; b < count[2]; b++)
        for (int a = 0; a < count[1]; a++)
          write_run(KILN_ARGS, tile + a * axes[1].pitch + b * axes[2].pitch + c * axes[3].pitch + d * axes[4].pitch,
                    place->to + a * axes[1].to + b * axes[2].to + c * axes[3].to + d * axes[4].to, length, ahead);
}
% end)
const tiling t = find_tiling(KILN_ARGS);
long tiles = 1;
for (int i = 0; i < 5; i++) tiles *= tiles_along(t.axes[i]);
const int first = tiles * worker / args.workers, end = tiles * (worker + 1) / args.workers;
${T} tile[${room}] __attribute__((aligned(64)));
tile_place place = find_tile(&t, first);
for (int number = first; number < end; number++) {
  const tile_place next = find_tile(&t, number + 1);
  read_tile(KILN_ARGS, tile, &t, &place, next.from - place.from);
  write_tile(KILN_ARGS, tile, &t, &place);
  place = next;
}
