% -- A ring of `stages` pages that some items of a group fill while others read them. Each page has two of
% -- Hopper's barriers, 8 bytes each from `gates` on: one that opens when it is full, and one when it is free.
% prelude(function()
typedef struct { uint gates, stage, lap; } ring;

KILN_INLINE uint full_gate(ring r) { return r.gates + r.stage * 16; }
KILN_INLINE uint free_gate(ring r) { return r.gates + r.stage * 16 + 8; }
KILN_INLINE ring ring_next(ring r) { return r.stage == ${stages - 1} ? (ring){r.gates, 0, r.lap ^ 1} : (ring){r.gates, r.stage + 1, r.lap}; }

KILN_INLINE void gate_expect(uint gate, uint count) { __asm__ volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(gate), "r"(count) : "memory"); }
KILN_INLINE void gate_arrive(uint gate) { __asm__ volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(gate) : "memory"); }
KILN_INLINE void gate_arrive_after_copies(uint gate) { __asm__ volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: "r"(gate) : "memory"); }

% -- A new gate counts as having opened in lap 1.
KILN_INLINE void gate_wait(uint gate, uint lap) {
  __asm__ volatile("{ .reg .pred open; again: mbarrier.try_wait.parity.shared.b64 open, [%0], %1; @!open bra again; }" :: "r"(gate), "r"(lap) : "memory");
}
% end)
