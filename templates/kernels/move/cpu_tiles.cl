% -- Cuts a transpose into tiles: boxes that have long runs in both src and dst, however many axes that takes.
% prelude(function()
typedef struct {
  int size, from, to; // Its strides in src and in dst.
  int extent, pitch;  // Of a tile, and its stride in one.
} tile_axis;

typedef struct {
  tile_axis axes[5]; // In the order of dst, fastest first.
  int order[5];      // The same in the order of src.
  int run_axes;      // How many of them a run in dst spans.
} tiling;

% -- Axes that are neighbours in src too become one.
KILN_INLINE void find_axes(KILN_PARAMS, tiling *t) {
% local sizes, strides = {}, {}
% for i = 1, 5 do
%   sizes[i] = uniform(("dst.shape[%d]"):format(-i))
%   strides[i] = uniform(("src.rank < %d ? 0 : src.strides[perm[%d]]"):format(i, -i))
% end
  const int sizes[5] = {${table.concat(sizes, ", ")}}, strides[5] = {${table.concat(strides, ", ")}};
  int count = 0;
  for (int i = 0, to = 1; i < 5; to *= sizes[i++]) {
    if (sizes[i] == 1) continue;
    if (count && strides[i] == (long)t->axes[count - 1].from * t->axes[count - 1].size) t->axes[count - 1].size *= sizes[i];
    else t->axes[count++] = (tile_axis){sizes[i], strides[i], to};
  }
  while (count < 5) t->axes[count++] = (tile_axis){1, INT_MAX, 0};
  for (int i = 0; i < 5; i++) {
    int place = i;
    for (; place && abs(t->axes[t->order[place - 1]].from) > abs(t->axes[i].from); place--) t->order[place] = t->order[place - 1];
    t->order[place] = i;
  }
}

% -- Makes runs of about `reach` elements on both sides. Returns the room that a tile then takes.
KILN_INLINE long shape_tile(tiling *t, int reach) {
  for (int i = 0; i < 5; i++) t->axes[i].extent = 1;
  for (int side = 0; side < 2; side++)
    for (int i = 0, wanted = reach; i < 5 && wanted > 1; i++) {
      tile_axis *axis = t->axes + (side ? t->order[i] : i);
      axis->extent = max(axis->extent, axis->size <= wanted + wanted / 4 ? axis->size : wanted);
      wanted = (wanted + axis->extent - 1) / axis->extent;
    }
  long room = 1;
  t->run_axes = 0;
  for (int i = 0; i < 5; i++) {
    t->axes[i].pitch = room;
    room *= t->axes[i].extent;
% -- A gap after each run keeps the runs apart in the cache.
    if (!t->run_axes && (i == 4 || t->axes[i].extent < t->axes[i].size)) t->run_axes = i + 1, room += 16;
  }
  return room;
}

% -- Unrolling what runs so seldom would only slow the compiler.
__attribute__((cold, noinline)) tiling find_tiling(KILN_PARAMS) {
  tiling t;
  find_axes(KILN_ARGS, &t);
  for (int reach = 2048; shape_tile(&t, reach) > ${room};) reach /= 2;
  return t;
}

KILN_INLINE int tiles_along(tile_axis axis) { return (axis.size - 1) / axis.extent + 1; }

typedef struct {
  int from, to; // Its first element.
  int count[5]; // Less than the extent at an edge.
} tile_place;

% -- Tiles are numbered in the order of src.
__attribute__((cold, noinline)) tile_place find_tile(const tiling *t, int number) {
  tile_place place = {0};
  for (int i = 0; i < 5; i++) {
    const tile_axis axis = t->axes[t->order[i]];
    const int rest = number / tiles_along(axis), start = (number - rest * tiles_along(axis)) * axis.extent;
    place.from += start * axis.from, place.to += start * axis.to;
    place.count[t->order[i]] = min(axis.extent, axis.size - start);
    number = rest;
  }
  return place;
}
% end)
