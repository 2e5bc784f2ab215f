// Loads a grammar with llama.cpp, judges texts by it, and generates through its sampler.
// It needs no model: it makes a vocabulary of bytes. Usage and protocol: see proof_test.go.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gguf.h"
#include "llama.h"

// Token n is byte n. The end of the text and a few whole characters follow.
enum { ASCII = 128, BYTES = 256, END = BYTES, TOKENS = BYTES + 4, MAX_BYTES = 1 << 20, MAX_SAMPLE = 4096 };
static const char *const extra[TOKENS - BYTES] = {"</s>", "é", "東", "😀"};

static void fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static const struct llama_vocab *make_vocabulary(const char *path) {
    static char spelt[BYTES][8];
    const char *tokens[TOKENS];
    int32_t types[TOKENS];
    for (int i = 0; i < BYTES; i++) {
        snprintf(spelt[i], sizeof spelt[i], "<0x%02X>", i);
        tokens[i] = spelt[i];
        types[i] = LLAMA_TOKEN_TYPE_BYTE;
    }
    for (int i = BYTES; i < TOKENS; i++) {
        tokens[i] = extra[i - BYTES];
        types[i] = i == END ? LLAMA_TOKEN_TYPE_CONTROL : LLAMA_TOKEN_TYPE_NORMAL;
    }
    struct gguf_context *file = gguf_init_empty();
    gguf_set_val_str(file, "general.architecture", "llama");
    gguf_set_val_str(file, "tokenizer.ggml.model", "llama");
    gguf_set_arr_str(file, "tokenizer.ggml.tokens", tokens, TOKENS);
    gguf_set_arr_data(file, "tokenizer.ggml.token_type", GGUF_TYPE_INT32, types, TOKENS);
    gguf_set_val_u32(file, "tokenizer.ggml.eos_token_id", END);
    if (!gguf_write_to_file(file, path, false)) fail("cannot write the vocabulary");

    struct llama_model_params params = llama_model_default_params();
    params.vocab_only = true;
    struct llama_model *model = llama_model_load_from_file(path, params);
    if (!model) fail("cannot load the vocabulary");
    return llama_model_get_vocab(model);
}

static bool allows(struct llama_sampler *grammar, llama_token token) {
    llama_token_data candidate = {.id = token};
    llama_sampler_apply(grammar, &(llama_token_data_array){.data = &candidate, .size = 1, .selected = -1});
    return candidate.logit == 0;
}

static bool accepts(struct llama_sampler *grammar, const char *text) {
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (!allows(grammar, *byte)) return false;
        llama_sampler_accept(grammar, *byte);
    }
    return allows(grammar, END);
}

// choose returns an allowed token. It favours punctuation, and when winding up, what closes.
static llama_token choose(struct llama_sampler *grammar, bool winding_up) {
    if (winding_up && allows(grammar, END)) return END;
    for (const char *closer = ")]}\""; winding_up && *closer; closer++) {
        if (allows(grammar, *closer) && (*closer != '"' || rand() % 2)) return *closer;
    }
    static const char punctuation[] = "   ([{}])\":$~";
    for (int tries = 0; tries < 100000; tries++) {
        llama_token token = rand() % 2 ? punctuation[rand() % strlen(punctuation)] : 1 + rand() % (TOKENS - 1);
        if ((token < ASCII || token >= BYTES) && allows(grammar, token)) return token;
    }
    fail("the grammar allows no token");
    return END;
}

// generate writes a sentence to text, and reports whether it ended within MAX_SAMPLE bytes.
static bool generate(struct llama_sampler *grammar, char *text) {
    for (int length = 0, budget = rand() % 150; length < MAX_SAMPLE;) {
        llama_token token = choose(grammar, length > budget);
        if (token == END) return true;
        llama_sampler_accept(grammar, token);
        length += token < BYTES ? sprintf(text + length, "%c", token) : sprintf(text + length, "%s", extra[token - BYTES]);
    }
    return false;
}

int main(int argc, char **argv) {
    static char source[MAX_BYTES], texts[MAX_BYTES], sample[MAX_BYTES], vocabulary[FILENAME_MAX];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file || fread(source, 1, MAX_BYTES - 1, file) == 0) fail("usage: llama_proof GRAMMAR COUNT");
    snprintf(vocabulary, sizeof vocabulary, "%s.gguf", argv[1]);
    struct llama_sampler *grammar = llama_sampler_init_grammar(make_vocabulary(vocabulary), source, "root");
    if (!grammar) fail("llama.cpp refuses the grammar");

    const char *end = texts + fread(texts, 1, MAX_BYTES - 1, stdin);
    for (const char *text = texts; text < end; text += strlen(text) + 1) {
        struct llama_sampler *fresh = llama_sampler_clone(grammar);
        putchar(accepts(fresh, text) ? 'y' : 'n');
        llama_sampler_free(fresh);
    }
    for (int left = atoi(argv[2]); left > 0;) {
        struct llama_sampler *fresh = llama_sampler_clone(grammar);
        if (generate(fresh, sample)) {
            printf("%c%s", '\0', sample);
            left--;
        }
        llama_sampler_free(fresh);
    }
    return 0;
}
