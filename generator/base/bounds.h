/* What the generator accepts. Each is well above real use; docs/specs.md lists them. */
#ifndef KILN_BASE_BOUNDS_H
#define KILN_BASE_BOUNDS_H

enum {
    LIMIT_FILE_BYTES = 16 << 20,
    LIMIT_NESTING = 64,         /* Of YAML, expressions, selectors, includes and `extends`. */
    LIMIT_YAML_NODES = 2000000, /* In one file, with aliases expanded. */
    LIMIT_EXPRESSION_NODES = 10000,
    LIMIT_ARGUMENTS = 200,       /* Of an op with its scratch, or of a pipeline. */
    LIMIT_STEPS = 10000,         /* Of a pipeline. */
    LIMIT_LISTED_VARIANTS = 500, /* Of one op, as written. */
    LIMIT_VARIANTS = 20000,      /* Of one op, over all precisions, storages and types. */
    LIMIT_UNIFORMS = 1000,       /* Asked for by one kernel. */
    LIMIT_KERNEL_BYTES = 2 << 20,
    LIMIT_OUTPUT_BYTES = 128 << 20, /* Of all distinct kernels together. */
    LIMIT_LUA_BYTES = 256 << 20,
    LIMIT_LUA_STEPS = 50000000, /* For one template or module. */
    LIMIT_FAULTS = 50           /* Reported in one run. */
};

#endif
