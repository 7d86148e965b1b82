# Written by `kiln import`. It replaces this file only while this line is here.
kiln: 1
pipeline: tiny
doc: Adds tokens to the cache, and gives the logits of the one that follows them.
precision: f32
weights: model.gguf
dims:
  count: {max: 8}
inputs:
  tokens: {type: tensor, of: int, shape: [count], doc: 'A whole prompt, or one token.'}
  position: {type: int, default: 0, doc: How many tokens of the cache come before these.}
require:
  - {check: position >= 0, message: position is negative}
  - {check: position + count <= 8, message: position and tokens pass the context of 8}
state:
  blk.0.keys: {of: half, shape: [2, 8, 16]}
  blk.0.values: {of: half, shape: [2, 8, 16]}
  blk.1.keys: {of: half, shape: [2, 8, 16]}
  blk.1.values: {of: half, shape: [2, 8, 16]}
steps:
  - name: embedded
    op: std/block_gather
    params: {format: q8_0}
    with: {weights: token_embd.weight, indices: tokens, dst: embedded}
  # Layer 0
  - name: blk.0.attn_qkv
    op: std/block_matmul
    params: {format: q4_0, format2: q4_0, format3: q4_0}
    with: {src: embedded, weights: blk.0.attn_q.weight, weights2: blk.0.attn_k.weight, weights3: blk.0.attn_v.weight, gain: blk.0.attn_norm.weight, epsilon: 0.01, dst: blk.0.attn_qkv}
  - name: blk.0.queries
    op: std/rotary_cache
    with: {src: blk.0.attn_qkv, keys: blk.0.keys, values: blk.0.values, position: position, base: 300.0, neighbours: true, dst: blk.0.queries}
  - name: blk.0.heads
    op: std/cached_attention
    with: {q: blk.0.queries, k: blk.0.keys, v: blk.0.values, position: position, dst: blk.0.heads}
  - name: blk.0.attended
    op: std/reshape
    with: {src: blk.0.heads, shape: [count, 32], dst: blk.0.attended}
  - name: blk.0.attn_output
    op: std/block_matmul
    params: {format: q4_0}
    with: {src: blk.0.attended, weights: blk.0.attn_output.weight, dst: blk.0.attn_output}
  - name: blk.0.middle
    op: std/add
    with: {a: blk.0.attn_output, b: embedded, dst: blk.0.middle}
  - name: blk.0.gated
    op: std/block_swiglu
    params: {format: q4_0, format2: q4_0}
    with: {src: blk.0.middle, weights: blk.0.ffn_gate.weight, weights2: blk.0.ffn_up.weight, gain: blk.0.ffn_norm.weight, epsilon: 0.01, dst: blk.0.gated}
  - name: blk.0.ffn_down
    op: std/block_matmul
    params: {format: q4_0}
    with: {src: blk.0.gated, weights: blk.0.ffn_down.weight, dst: blk.0.ffn_down}
  - name: blk.0.result
    op: std/add
    with: {a: blk.0.ffn_down, b: blk.0.middle, dst: blk.0.result}
  # Layer 1
  - name: blk.1.attn_qkv
    op: std/block_matmul
    params: {format: q4_0, format2: q4_0, format3: q4_0}
    with: {src: blk.0.result, weights: blk.1.attn_q.weight, weights2: blk.1.attn_k.weight, weights3: blk.1.attn_v.weight, gain: blk.1.attn_norm.weight, epsilon: 0.01, dst: blk.1.attn_qkv}
  - name: blk.1.queries
    op: std/rotary_cache
    with: {src: blk.1.attn_qkv, keys: blk.1.keys, values: blk.1.values, position: position, base: 300.0, neighbours: true, dst: blk.1.queries}
  - name: blk.1.heads
    op: std/cached_attention
    with: {q: blk.1.queries, k: blk.1.keys, v: blk.1.values, position: position, dst: blk.1.heads}
  - name: blk.1.attended
    op: std/reshape
    with: {src: blk.1.heads, shape: [count, 32], dst: blk.1.attended}
  - name: blk.1.last_attended
    op: std/slice
    with: {src: blk.1.attended, starts: [-1], ends: [count], dst: blk.1.last_attended}
  - name: blk.1.last_input
    op: std/slice
    with: {src: blk.0.result, starts: [-1], ends: [count], dst: blk.1.last_input}
  - name: blk.1.attn_output
    op: std/block_matmul
    params: {format: q4_0}
    with: {src: blk.1.last_attended, weights: blk.1.attn_output.weight, dst: blk.1.attn_output}
  - name: blk.1.middle
    op: std/add
    with: {a: blk.1.attn_output, b: blk.1.last_input, dst: blk.1.middle}
  - name: blk.1.gated
    op: std/block_swiglu
    params: {format: q4_0, format2: q4_0}
    with: {src: blk.1.middle, weights: blk.1.ffn_gate.weight, weights2: blk.1.ffn_up.weight, gain: blk.1.ffn_norm.weight, epsilon: 0.01, dst: blk.1.gated}
  - name: blk.1.ffn_down
    op: std/block_matmul
    params: {format: q4_0}
    with: {src: blk.1.gated, weights: blk.1.ffn_down.weight, dst: blk.1.ffn_down}
  - name: blk.1.result
    op: std/add
    with: {a: blk.1.ffn_down, b: blk.1.middle, dst: blk.1.result}
  # The output
  - name: output
    op: std/block_matmul
    params: {format: q8_0}
    with: {src: blk.1.result, weights: token_embd.weight, gain: output_norm.weight, epsilon: 0.01, dst: output}
  - name: logits
    op: std/reshape
    with: {src: output, shape: [256], dst: logits}
outputs: [logits]
