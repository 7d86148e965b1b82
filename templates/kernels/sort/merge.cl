% -- Merges runs by sixteens. A work-item finds the place of one entry, by counting what precedes it in each run.
% -- The result lies where the first of its runs did, in the other half of the scratch.
% local held = include("kernels/sort/entry.cl")
% local width = 1 << 4 * level -- How many parts each run stands for.
% -- A GPU hides the wait for memory by making all the searches together.
% local ways = class.gpu and 16 or uniform(("min(16, ceil_div(parts, %d))"):format(width))
% local unroll = class.gpu and "#pragma unroll" or ""
const int from = (line + ${level % 2} * args.lines) * args.parts, to = (line + ${1 - level % 2} * args.lines) * args.parts;
const int own = slot / args.run / ${width} * ${width}, first = own / ${16 * width} * ${16 * width};
const bool filled = slot - own * args.run < args.lengths.Read(from + own), leads = slot == first * args.run;
if (!filled && !leads) return;

int length[16], before[16], total = 0;
${unroll}
for (int way = 0; way < ${ways}; way++) {
  const int part = first + way * ${width};
  length[way] = part < args.parts ? args.lengths.Read(from + part) : 0;
  total += length[way];
  before[way] = 0;
}
if (leads) args.lengths.Write(min(total, args.wanted), to + first);
if (!filled) return;

const int here = from * args.run + slot;
const entry mine = ${held.read("here")};
int place = 0;
for (int leap = ${uniform(("1 << log2(max(1, min(wanted, %d * run)))"):format(width))}; leap > 0; leap /= 2) {
${unroll}
  for (int way = 0; way < ${ways}; way++) {
    const int probe = before[way] + leap;
    const int at = probe <= length[way] ? (from + first + way * ${width}) * args.run + probe - 1 : here;
    const int passed = precedes(${held.read("at")}, mine) ? leap : 0;
    before[way] += passed;
    place += passed;
  }
}
if (place < args.wanted) ${held.write("mine", "(to + first) * args.run + place")};
