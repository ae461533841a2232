/* Feeds a fuzz target random inputs, the same on every run, with any compiler and no libFuzzer. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"

enum { INPUT_BYTES = 512, SECONDS_FOR_ONE = 20 };

static char last_words[80];

static void name_the_input(int signal_number) {
    if (write(STDERR_FILENO, last_words, strlen(last_words)) >= 0)
        _exit(128 + signal_number);
    _exit(EXIT_FAILURE);
}

static void run_input(uint64_t number) {
    uint8_t input[INPUT_BYTES];
    fill_at_random(input, sizeof input, number);
    snprintf(last_words, sizeof last_words, "that was input %llu\n", (unsigned long long)number);
    alarm(SECONDS_FOR_ONE);
    LLVMFuzzerTestOneInput(input, sizeof input);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s FIRST COUNT\n", argv[0]);
        return EXIT_FAILURE;
    }
    signal(SIGABRT, name_the_input);
    signal(SIGALRM, name_the_input);
    const uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
    for (uint64_t number = first; number < first + count; number++)
        run_input(number);
    return EXIT_SUCCESS;
}
