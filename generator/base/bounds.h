/* What the generator accepts. Each is well above real use; docs/specs.md lists them. */
#ifndef KILN_BASE_BOUNDS_H
#define KILN_BASE_BOUNDS_H

enum {
    LIMIT_FILE_BYTES = 16 << 20,
    /* Of a GGUF file: all before its tensors' data, and its keys or its tensors. */
    LIMIT_GGUF_HEADER_BYTES = 128 << 20,
    LIMIT_GGUF_ENTRIES = 20000,
    /* Of YAML, expressions, selectors and `extends`. */
    LIMIT_NESTING = 64,
    /* In one file, with aliases expanded. */
    LIMIT_YAML_NODES = 2000000,
    /* Keys of a `params` or a `let`, and nodes in it. */
    LIMIT_NAMES = 1000,
    LIMIT_PARAM_NODES = 100000,
    LIMIT_EXPRESSION_NODES = 10000,
    /* Of an op with its scratch, or of a pipeline. */
    LIMIT_ARGUMENTS = 200,
    LIMIT_STEPS = 10000,
    /* Of pipelines that are steps of one another. */
    LIMIT_PIPELINE_DEPTH = 16,
    LIMIT_VECTOR_ITEMS = 64,
    /* Of one op: as written, and over all precisions, storages and types. */
    LIMIT_LISTED_VARIANTS = 500,
    LIMIT_VARIANTS = 20000,
    LIMIT_UNIFORMS = 1000,
    LIMIT_KERNEL_BYTES = 2 << 20,
    /* In a kernel: of brackets, statements, types and macro calls; of its tree, where each operator
     * of a chain is a level; and of what its macros expand to. */
    LIMIT_CODE_NESTING = 1024,
    LIMIT_TREE_HEIGHT = 10000,
    LIMIT_MACRO_TOKENS = 4000000,
    /* Of all distinct kernels together. */
    LIMIT_OUTPUT_BYTES = 128 << 20,
    /* For Lua, and again for what it has the generator work on. */
    LIMIT_LUA_BYTES = 256 << 20,
    /* For one template or module. A whole run may take LIMIT_LUA_ROUNDS times the steps. */
    LIMIT_LUA_STEPS = 50000000,
    LIMIT_LUA_SECONDS = 5,
    LIMIT_LUA_ROUNDS = 40,
    /* Reported in one run. */
    LIMIT_FAULTS = 50
};

#endif
