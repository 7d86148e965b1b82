/* `kiln-spirv`: compiles the generator's Vulkan shaders with glslang. See spirv/reply.h. */
#include "spirv/reply.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5 };

static bool answer(bool accepted, const void *bytes, size_t size)
{
    const spirv_reply reply = {accepted, (uint32_t)size};
    return fwrite(&reply, sizeof reply, 1, stdout) && fwrite(bytes, 1, size, stdout) == size;
}

static bool refuse(const char *log)
{
    return answer(false, log, strlen(log));
}

static bool is_for_debuggers(uint32_t opcode)
{
    enum { SOURCE_CONTINUED = 2, LINE = 8, NO_LINE = 317, MODULE_PROCESSED = 330 };
    return (opcode >= SOURCE_CONTINUED && opcode <= LINE) || opcode == NO_LINE ||
           opcode == MODULE_PROCESSED;
}

/* Drops names and notes on the source, which glslang does only if it was built with an optimiser.
 * Returns how many words are left. */
static size_t strip(uint32_t *words, size_t count)
{
    size_t kept = HEADER_WORDS;
    for (size_t at = HEADER_WORDS, size; at < count; at += size) {
        size = words[at] >> 16;
        if (is_for_debuggers(words[at] & 0xffff)) continue;
        memmove(words + kept, words + at, size * sizeof *words);
        kept += size;
    }
    return kept;
}

static bool link_and_answer(glslang_program_t *program, int messages)
{
    if (!glslang_program_link(program, messages))
        return refuse(glslang_program_get_info_log(program));
    glslang_spv_options_t options = {.disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, GLSLANG_STAGE_COMPUTE, &options);
    const char *lacking = glslang_program_SPIRV_get_messages(program);
    if (lacking && *lacking) return refuse(lacking);
    uint32_t *words = glslang_program_SPIRV_get_ptr(program);
    const size_t count = strip(words, glslang_program_SPIRV_get_size(program));
    return answer(true, words, count * sizeof *words);
}

/* False if the answer cannot be written. */
static bool compile(const char *glsl)
{
    const glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = GLSLANG_STAGE_COMPUTE,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_3,
        .code = glsl,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT |
                    GLSLANG_MSG_SUPPRESS_WARNINGS_BIT,
        .resource = glslang_default_resource(),
    };
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    const bool ok =
        glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input)
            ? link_and_answer(program, (int)input.messages)
            : refuse(glslang_shader_get_info_log(shader));
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        fprintf(stderr, "%s takes no arguments: kiln runs it, to compile shaders for Vulkan\n",
                argv[0]);
        return 2;
    }
    char *glsl = NULL;
    size_t room = 0;
    bool ok = glslang_initialize_process();
    while (ok && getdelim(&glsl, &room, '\0', stdin) > 0) ok = compile(glsl);
    free(glsl);
    glslang_finalize_process();
    return ok && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
