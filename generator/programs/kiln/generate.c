#include "programs/kiln/generate.h"

#include "emit/emit.h"
#include "programs/common/sources.h"
#include "spirv/glslang.h"

#include <stdio.h>
#include <stdlib.h>

int generate_main(int argc, char **argv)
{
    spec_sources from = {0};
    emit_request emit = {0};
    class_list classes = {0};
    uint32_t backends = 0, precisions = 0, storages = 0, types = 0;
    text_list extras = {0}, omitted = {0};
    bool split = false;
    const option options[] = {
        {"--name", "NAME", "Names the files, and starts each C name", .text = &emit.name,
         .required = true},
        {"--out", "DIR", "The folder to write", .text = &emit.out_dir, .required = true},
        {"--backends", "A,B", "By default opencl", .set = &backends, .among = &names_backends},
        {"--classes", "A,B", "By default all. gpu is all but cpu, and -A leaves A out",
         .classes = &classes, .among = &names_classes},
        {"--precisions", "A,B", "By default f32, mixed and, for mobile classes, f16",
         .set = &precisions, .among = &names_precisions},
        {"--storages", "A,B", "By default dense and the one that each class prefers",
         .set = &storages, .among = &names_storages},
        {"--types", "A,B", "Of each `of` list, keep only these", .set = &types,
         .among = &names_elements},
        {"--also", "OP=A,B", "More precisions, storages or types for one op", .list = &extras},
        {"--without", "OP", "Leave this op out", .list = &omitted},
        SOURCES_OPTIONS(from),
        DEPFILE_OPTIONS(emit.depfile),
        {"--depfile-target", "PATH", "The target of that list", .text = &emit.depfile.target},
        {"--split", NULL, "Put each op's tables in NAME_OP.c", .flag = &split},
        {"--bundle", NULL, "Put an op's sources in one file for each folder", .flag = &emit.bundle},
        {"--samples", NULL, "Of the sources of an op's step, write one for each folder",
         .flag = &emit.samples},
        {"--check", NULL, "Write nothing, and fail if DIR is stale", .flag = &emit.check},
        {0},
    };
    const command generate = {
        "kiln generate",
        "SPEC... --name NAME --out DIR [OPTION]...",
        "Writes NAME.h, the tables in NAME.c, the manifest NAME.json, and the kernels\n"
        "for reading, under cl/, gles/ and vulkan/.\n"
        "A SPEC is a file, std/NAME for a standard op, or std for all of them.",
        options,
        .operand = "SPEC",
        .more_operands = true,
        .operands = &from.specs,
    };

    int status = options_parse(&generate, argc, argv);
    if (status == OPTIONS_PARSED) {
        compile_request request = sources_request(&from, NULL);
        request.backends = backends;
        request.classes = class_list_members(classes);
        request.precisions = precisions;
        request.storages = storages;
        request.types = types;
        request.extras = extras.items;
        request.extra_count = extras.count;
        request.omitted = omitted.items;
        request.omitted_count = omitted.count;
        /* A check gives one answer whichever glslang is here, and with none. */
        request.text_only = emit.check;
        if (emit.check && backends & KILN_BIT(KILN_BACKEND_VULKAN))
            spirv_assume_cooperative_matrix(
                emit_found_feature(&emit, KILN_FEATURE_COOPERATIVE_MATRIX));
        emit.single_source = !split;
        compile_result result;
        const bool ok = compile(&request, &result) && emit_library(&result, &emit);
        compile_free(&result);
        status = ok ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    options_free(&generate);
    return status;
}

int show_main(int argc, char **argv)
{
    spec_sources from = {0};
    selection only = {NULL, KILN_CLASS_GENERIC, KILN_PRECISION_F32, KILN_STORAGE_DENSE,
                      KILN_BACKEND_OPENCL};
    bool dot = false;
    const option options[] = {
        SELECTION_OPTIONS(only, "By default generic"),
        {"--backend", "NAME", "By default opencl", .choice = &only.backend,
         .among = &names_backends},
        SOURCES_OPTIONS(from),
        {"--dot", NULL, "Draw the pipeline's graph instead, for Graphviz", .flag = &dot},
        {0},
    };
    const command show = {
        "kiln show",
        "SPEC... [OPTION]...",
        "Prints the resolved source and the argument table of each kernel.",
        options,
        .operand = "SPEC",
        .more_operands = true,
        .operands = &from.specs,
    };

    int status = options_parse(&show, argc, argv);
    if (status == OPTIONS_PARSED) {
        compile_request request = sources_request(&from, &only);
        request.text_only = true;
        spirv_assume_cooperative_matrix(true);
        compile_result result;
        const bool ok = compile(&request, &result) && (dot ? emit_dot : emit_show)(&result, stdout);
        compile_free(&result);
        status = ok ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    options_free(&show);
    return status;
}
