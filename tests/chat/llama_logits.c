/* llama.cpp's logits on the CPU, as floats on standard output: after each token, taken one by one.
 *
 *     llama_logits MODEL TOKEN... */
#include <llama.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    llama_backend_init();
    struct llama_model_params placing = llama_model_default_params();
    placing.n_gpu_layers = 0;
    struct llama_model *model = llama_model_load_from_file(argv[1], placing);
    if (!model) return 1;
    struct llama_context_params settings = llama_context_default_params();
    settings.n_ctx = (uint32_t)argc;
    settings.n_threads = settings.n_threads_batch = 1;
    struct llama_context *context = llama_init_from_model(model, settings);
    if (!context) return 1;

    const size_t words = (size_t)llama_vocab_n_tokens(llama_model_get_vocab(model));
    for (int i = 2; i < argc; i++) {
        llama_token token = atoi(argv[i]);
        if (llama_decode(context, llama_batch_get_one(&token, 1))) return 1;
        if (fwrite(llama_get_logits_ith(context, -1), sizeof(float), words, stdout) != words)
            return 1;
    }
    llama_free(context);
    llama_model_free(model);
    return 0;
}
