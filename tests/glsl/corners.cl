// Corners of the language that random kernels do not reach. Each runs as a kernel of its own, with
// an `n` that differs between work-items, and 32 words in each address space.

#define CORNER(name) void name(uint n, __global uint* g, __local uint* l, __global uint* out)
#define SEE(x) (*out = (uint)(x), out++)
#define SEE4(v) (vstore4(convert_uint4(v), 0, out), out += 4)

typedef struct { int a; short b[2]; } pair;
typedef struct { pair p[2]; float2 f; } nest;
typedef union { float f; uint u; uchar b[4]; } word;
enum colour { RED = -2, GREEN, BLUE = 1 << 20 };

int bump(int* counter) { return ++*counter; }

CORNER(effects_beside_constants) {
  int c = 0;
  SEE(bump(&c) && 0); SEE(bump(&c) || 1); SEE(0 && bump(&c)); SEE((bump(&c), 3));
  SEE(c++ * 0); SEE(sizeof(c++)); SEE(1 ? c++ : c--); SEE(c);
  if (bump(&c) && 0) SEE(99);
  if ((c += 2) || 1) SEE(c);
  n & 1 ? (void)c++ : (void)0;
  n & 2 ? bump(&c) : c--;
  n & 4 && bump(&c);
  g[c++ & 0] += 1, g[0 * bump(&c)] ^= 5;
  SEE(c);
}

CORNER(chained_assignments) {
  int a; uchar b; long c; float f; int4 v;
  a = b = c = n; SEE(a); SEE(c >> 3);
  a = f = (n & 255) * 0.75f; SEE(a);
  SEE((v = (int4)(n, 1, 2, 3)).x); SEE((v.yx = v.xy).y); SEE4(v);
  a = ((__global uchar*)g)[3] = l[1] = n * 3; SEE(a);
  SEE(((__local char*)l)[n & 7]++); SEE(--((__global ushort*)g)[n & 7]);
}

CORNER(bools_and_enums) {
  bool b = n & 4, all[3] = {n, 0.5f, 0}, *p = all + 1;
  SEE(b); SEE(b + b); SEE(-b); SEE(~b); SEE(b << 3);
  b += 2; SEE(b); b -= 1; SEE(b); b |= n & 2; SEE(b); b = (ulong)n << 32; SEE(b);
  *p ^= b; SEE(all[0] + 2 * all[1] + 4 * all[2]); SEE((float)b * 4);
  SEE4((int4)b); SEE4((uchar4)(b, b, 0, 1));
  enum colour c = n & 1 ? RED : BLUE;
  SEE(c); SEE(c < GREEN); SEE(sizeof c);
}

CORNER(literals) {
  SEE('\n' + '\0' + '\x41' + '\101' + '\\' + '\'' + '\377');
  SEE(as_uint(0x1.fp3f)); SEE(as_uint(1e-3f)); SEE(as_uint(.5f)); SEE(as_uint(16777217.f));
  SEE(as_uint(-0.0f)); SEE(as_uint(FLT_MAX)); SEE(as_uint(-INFINITY)); SEE(isnan(NAN));
  SEE(-1 < 0u); SEE(-1L < 0u); SEE(0xffffffff > -1); SEE(2147483648 > -1); SEE(INT_MIN / 2 + n % 9);
  SEE((n + 0x100000000) >> 32); SEE((LONG_MIN + n) >> 40); SEE(ULONG_MAX / (n | 1));
  SEE(as_uint((float)ULONG_MAX)); SEE(as_uint((float)0x20000020000001L)); SEE((int)-2.9f);
  SEE((uchar)200.5f); SEE((long)1e12f >> 20); SEE(1 << 33); SEE(-7 % 4); SEE(-7 >> 1);
}

CORNER(stepping_pointers) {
  __global uint *p = g, *end = g + 8;
  __global uchar* bytes = (__global uchar*)(g + 16) - 40;
  while (p < end) *p++ += n;
  *--p ^= 1; p -= 3; (*p)++; SEE(*p--); SEE(p - g); SEE(end - p); SEE(g - p); SEE(2[p]);
  SEE(bytes[41 + (n & 3)]); bytes += n & 7; SEE(*bytes); SEE(bytes - (__global uchar*)g);
  __global uint* before = g - 5;
  SEE(before[5 + (n & 1)]); SEE(*(n & 1 ? g + 1 : p)); SEE((p = g + 2)[1]); SEE(p == &g[2]);
  __global void* any = g + 3;
  SEE(*(__global ushort*)any);
}

__global uint* later(__global uint* p, int by) { return by ? p + by : p; }
void advance(__global uint** p) { *p += 2; }
typedef struct { __global uint* at; int left; } cursor;
uint take(cursor* c) { return c->left-- ? *c->at++ : 0; }
cursor begin(__global uint* p) { cursor c = {p, 2}; return c; }

CORNER(kept_pointers) {
  __global uint *rows[2] = {g, g + 8}, *p;
  *later(g, n & 3) += 1;
  SEE(rows[n & 1][2]);
  p = rows[1]; advance(&p); SEE(*p);
  cursor c = begin(g + (n & 3));
  SEE(take(&c)); SEE(take(&c)); SEE(take(&c));
}

int corner_of(int rows[][3], int i) { return rows[i][2] + (*rows)[1]; }
void swap(int* a, int* b) { int t = *a; *a = *b; *b = t; }
int doubled(int v) { int* p = &v; *p *= 2; return v; }

CORNER(private_memory) {
  int m[2][3] = {1, 2, 3, n & 15}, (*row)[3] = m + 1, a = 1, b = 2;
  SEE(corner_of(m, n & 1)); SEE(row[0][0]); SEE(sizeof *row); SEE(row - m);
  swap(&a, &b); swap(&a, &a); swap(&m[0][n % 3], &b); SEE(a); SEE(b);
  SEE(doubled(doubled(a)) + doubled(b));
  float4 v = (float4)(1, 2, 3, 4);
  ((float*)&v)[n & 3] = 9; SEE4(v);
  for (int k = 0; k < 2; k++) { int fresh[3] = {k}; swap(fresh, fresh + 1 + k); SEE(fresh[1]); }
}

CORNER(initialisers) {
  int sized[] = {1, [3] = n, 5, [1] = 2};
  nest flat = {1, 2, 3, n, 5, 6, (float2)(7, 8)}, deep = {.p[1].b[1] = 4, .f = 2, .p[0] = {n}};
  pair p = {n, {1}}, copies[2] = {p, {2}};
  int braced = {n};
  float4 fours[2] = {1, 2};
  SEE(sizeof sized); SEE(sized[n % 5]); SEE(flat.p[1].a); SEE(flat.p[1].b[1]); SEE(flat.f.y);
  SEE(deep.p[1].b[n & 1]); SEE(deep.p[0].a); SEE(deep.f.y); SEE(copies[n & 1].b[0]); SEE(braced);
  SEE4(fours[n & 1]);
  p = (pair){p.b[0], {p.a, 3}}; SEE(p.a); SEE(p.b[0]);
}

word word_of(float f) { return (word){f}; }

CORNER(unnamed_objects) {
  int c = 0;
  SEE(((int[]){3, n, 5})[n % 3]); SEE(word_of(n & 255).b[2]);
  SEE(((word){.u = n}).b[1]); SEE(((pair){c++}).a += 2); SEE(c);
  struct { int tag; union { int i; ushort h[2]; }; struct { char x, y; }; } mixed = {1, {n}, {2, 3}};
  mixed.h[1] = mixed.y; SEE(mixed.i);
}

typedef struct { char c; int wide; uchar3 rgb; long big; } loose;

CORNER(padded_structs) {
  __global loose* s = (__global loose*)g + (n & 1);
  __local pair* near = (__local pair*)l;
  SEE(sizeof(loose)); SEE(s->wide); SEE(s->rgb.z); SEE(s->big >> 32);
  s->rgb.y = n; s->c--; near[1] = near[2]; near[1].b[1] = 3; SEE(l[2]); SEE(l[3]);
}

CORNER(lanes) {
  int3 t = (int3)(1, 2, n); int8 e = (int8)(t, 4, t.zyx, 8); long4 w = n; short16 s = 1;
  SEE(t.hi.x); SEE(t.odd.x); t.even = (int2)(5, 6); SEE4(t.xyzz);
  e.s70 = e.s07; e.odd.lo += e.hi.even; e.s2345.yz++; SEE4(e.lo); SEE4(e.hi);
  w.hi.yx -= (long2)(1, 2); s.sf1 <<= (short2)(15, 3); SEE4(w); SEE4(s.s01ef); SEE(vec_step(t));
  __global uint4* m = (__global uint4*)g;
  m[1].wx = m[1].xw; m->odd *= 3;
}

CORNER(halves_of_three) {
  int3 t = n;
  t.hi = (int2)(5, 6); t.odd = (int2)(7, 8); SEE4(t.xyzz);
}

CORNER(switches) {
  for (int k = 0; k < 4; k++) {
    switch ((uchar)(n + k) & 0x83) {
    case 0x80: continue;
    case 1: case 2: SEE(1);
    default:;
      int late = k;
      switch (n | 0xfffffffeu) { case 0xffffffffu: late++; break; }
      SEE(late);
      break;
    case 3:;
    }
    SEE(k);
  }
  switch ((long)(n & 3) << 32) {
  case 0: SEE(5); break;
  case 1L << 32: switch (n & 4) { case 4: SEE(6); }
  case 2L << 32: SEE(7);
  }
  switch (n++ & 1) { default: SEE(n); }
}

int root_of(uint n) { for (int k = 0;; k++) if (k * k > (n & 63)) return k; }
void nothing(void) {}
void forward(int* c);

CORNER(loops_and_scopes) {
  int k = 9, c = 0;
  for (int k = 0, j = 5; k < j; k++, j--) { int k = 2; c += k + j; }
  for (int a[2] = {0, 1}; a[0] < 3; swap(a, a + 1)) a[0] += 2, c++;
  for (__global uint* p = g; p != g + 2;) c ^= *p++ & 7;
  do if (++c & 1) continue; else c += 2; while (c < 30);
  while (bump(&c), c % 4) ;
  if (n & 1) if (n & 2) c++; else c--;
  { int n = k; { float k = n; c += k; } }
#pragma unroll
  for (int j = 0; j < 3; j++) c += j;
  forward(&c); SEE(c); SEE(root_of(n));
  return nothing();
}

CORNER(tests_that_branch) {
  uint k = 0, sum = n;
  int c = 0;
  do sum = sum * 31 + g[k]; while (++k < 4 && (k < 2 || (g[8] & 1 ? n & 2 : bump(&c) > 1)));
  SEE(sum); SEE(k);
  for (k = 0; k < 6; k += n & 1 && bump(&c) & 1 ? 2 : 1) sum = sum * 31 + g[k];
  SEE(sum); SEE(c);
}

void forward(int* c) { *c *= 3; }

__constant float weights[] = {0.5f, -1, 1 / 4.0f, 3 * 2};
__constant word words[2] = {{1.5f}, {.b = {1, 2}}};
__constant nest nests[2] = {{{{1, {2, 3}}}, (float2)(4, 5)}, {.p[1].a = -6}};
__constant long big = -5000000000;
float sum_of(__constant float* p, int count) { return count > 1 ? p[0] + p[1] : *p; }

CORNER(constants) {
  SEE((int)(4 * sum_of(weights + (n & 1), n & 2))); SEE4(convert_int4(vload4(0, weights) * 4));
  SEE(words[n & 1].u); SEE(nests[n & 1].p[n >> 1 & 1].a); SEE(((__constant short*)nests)[n % 4]);
  SEE(big >> (n & 31)); SEE(((__constant uint*)&big)[n & 1]);
}

CORNER(factors_of_one) {
  int x = n;
  SEE(mul_hi(x, 1)); SEE(mul_hi(x, -1)); SEE(mul_hi(~0u, n)); SEE(mad_sat(1, x, 1));
  SEE((long)x * -1 >> 32); SEE((long)x * 1 >> 32);
}

CORNER(constant_products) {
  int x = 0;
  x -= 1234567;
  SEE(mul_hi((uint)x, 0xaaaaaaabu)); SEE(mul_hi(x, x)); SEE((long)x * x >> 32); SEE(x / 7);
}

CORNER(constant_divisors) {
  const int edges[] = {n, -n, INT_MIN, INT_MAX, n * 0x01234567u};
  for (int k = 0; k < 5; k++) {
    const int x = edges[k], natural = x & INT_MAX;
    SEE(x / 3); SEE(x % 7); SEE(x / 8); SEE(x % 8); SEE(x / INT_MAX);
    SEE((uint)x / 7); SEE((uint)x % 65537); SEE(natural / 1000); SEE(natural % 16);
  }
}

CORNER(unrolled_loops) {
  int sums[4] = {0}, count = 0;
#pragma unroll
  for (int at = n, k = 3; k >= 0; at += 5, k--) sums[k] = at;
#pragma unroll
  for (uint k = 1; k < 20; k *= 3) {
    if (k > (n & 7)) break;
    count += sums[k & 3];
  }
#pragma unroll
  for (int k = 0; k < 4; k++) {
    if (n >> k & 1) continue;
    count ^= k << 8;
  }
#pragma unroll
  for (int k = 0; k < 8; k++) k += count++ & 1;
  SEE(count); SEE(sums[0]); SEE(sums[3]);
}

CORNER(not_a_number) {
  float x = as_float(n & 1 ? 0x7fc00000 : 0x3f800000), y = n & 2;
  float4 v = (float4)(x, y, x, 1);
  SEE(x != x); SEE(x == x); SEE(!(x < y)); SEE(!(x >= y)); SEE(!x); SEE(x && y);
  SEE4(v != v); SEE4(!(v > y)); SEE(isnan(x < y ? y : x)); SEE(isnan(x > y ? y : x));
}

CORNER(halves_beside_literals) {
  g[0] = 0x2e665cb0 + (n & 15); // About 300, and 0.1.
  const __global half* h = (const __global half*)g;
  SEE(vload_half(0, h) * 1000.0f); SEE((int)vload_half(0, h) * 1000);
  SEE(as_uint(vload_half(1, h) * 1000.0f)); SEE4(vload_half2(0, h).xyxy * 4096.0f);
  SEE(popcount(n) * 100000); SEE(clz(n) << 20); SEE((n > 5) * 100001); SEE((float)!n + 70001.0f);
}

CORNER(long_longs) {
  long long wide = n;
  unsigned long long state = (ulong)(n * 6364136223846793005ULL + 1LL);
  SEE(state); SEE(state >> 32); SEE((wide - 5000000000LL) >> 20);
}

#define FOUR(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define SIXTEEN(f, i) FOUR(f, i), FOUR(f, i + 4), FOUR(f, i + 8), FOUR(f, i + 12)
#define SIXTY_FOUR(f, i) SIXTEEN(f, i), SIXTEEN(f, i + 16), SIXTEEN(f, i + 32), SIXTEEN(f, i + 48)
#define HASH(i) ((i) * 2654435761u >> 7)
#define BYTE(i) ((i) * 37 % 251)
#define POINT(i) (float2)((i) * 0.5f, 1000 - (i))
__constant uint hashes[65] = {SIXTY_FOUR(HASH, 0), 7};
__constant uchar scattered[3][64] = {SIXTY_FOUR(BYTE, 0), SIXTY_FOUR(BYTE, 64), 9};
__constant float2 points[] = {SIXTY_FOUR(POINT, 0)};

CORNER(long_tables) {
  SEE(hashes[n % 65]); SEE(hashes[64 - (n & 1)]); SEE(hashes[5]);
  SEE(scattered[n % 3][n >> 4 & 63]); SEE4(points[n & 63].xyxy * 2); SEE(points[9].y);
}

CORNER(lanes_of_wide_vectors) {
  uint16 v = vload16(0, g);
  long3 w = (long3)(n, -1, (long)n << 33);
  int k = n & 7;
  SEE(v[n & 15]); SEE((v + 1).odd[k]); SEE(w[n % 3] >> 8);
  v[n & 15] = 5; v.hi[k++ & 7] += 3; v[k]++; w[n % 3] *= 9;
  SEE4(v.lo.lo); SEE4(v.lo.hi); SEE4(v.hi.lo); SEE4(v.hi.hi); SEE4(w.xyzz >> 16); SEE(k);
}

typedef struct { __global uchar* start; int stride; } plane;
typedef struct { int tag; plane inner; } framed;
plane plane_of(__global uint* p, int stride) {
  plane made = {.start = (__global uchar*)p, .stride = stride};
  return made;
}
__global uchar* row_of(const plane* p, int y) { return p->start + y * p->stride; }
uint second_byte(plane p) { return p.start[1]; }

CORNER(a_base_for_each_struct) {
  plane from = plane_of(g, 8), to = plane_of(out + 32, 4);
  *row_of(&to, n & 3) = *row_of(&from, n & 7);
  framed a = {1, from}, b = {2, {(__global uchar*)(out + 32), 4}};
  SEE(second_byte(a.inner)); SEE(second_byte(n & 1 ? b.inner : to));
  SEE(second_byte((plane){(__global uchar*)g + 5})); SEE(*plane_of(g + 1, 0).start);
}

uint halve(uint x, uint* rest) {
  if (rest) *rest = x & 1;
  return x / 2 + (rest != 0 && *rest) + !rest;
}

CORNER(tests_of_pointers) {
  uint rest = 7, c = 0, pair[2];
  SEE(halve(n, &rest)); SEE(rest); SEE(halve(n, 0)); SEE(halve(n, pair + (n & 1)));
  SEE(g ? 1 : 2); SEE((bool)l); SEE(g == 0); SEE(!(g + c++)); SEE(c);
}
