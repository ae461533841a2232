#include "tests/reference/draws.h"

#include <string.h>

#include "kit/harness/report.h"

static void philox(uint32_t counter[4], const uint32_t key[2]) {
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t products[] = {counter[0] * UINT64_C(3528531795),
                                     counter[2] * UINT64_C(3449720151)};
        const uint32_t next[] = {
            (uint32_t)(products[1] >> 32) ^ counter[1] ^ (key[0] + round * 2654435769U),
            (uint32_t)products[1],
            (uint32_t)(products[0] >> 32) ^ counter[3] ^ (key[1] + round * 3144134277U),
            (uint32_t)products[0]};
        memcpy(counter, next, sizeof next);
    }
}

/* The known answers that Philox's authors publish with Random123: counter, key and result. */
static void check_known_answers(void) {
    const uint32_t known[][10] = {
        {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
        {~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
        {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09,
         0x94fdcceb, 0x5001e420, 0x24126ea1},
    };
    for (int64_t i = 0; i < COUNT_OF(known); i++) {
        uint32_t counter[4];
        memcpy(counter, known[i], sizeof counter);
        philox(counter, known[i] + 4);
        if (memcmp(counter, known[i] + 6, sizeof counter) != 0)
            give_up("the references' Philox misses a known answer");
    }
}

uint32_t drawn_from(ow_generator_state state, uint64_t block, int word) {
    static bool is_checked;
    if (!is_checked)
        check_known_answers();
    is_checked = true;
    uint32_t counter[] = {(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)state.offset,
                          (uint32_t)(state.offset >> 32)};
    philox(counter, (uint32_t[]){(uint32_t)state.seed, (uint32_t)(state.seed >> 32)});
    return counter[word];
}

uint64_t drawn_bits(ow_generator_state state, int64_t at, int words) {
    const uint64_t block = (uint64_t)(at * words / 4);
    const int first = (int)(at * words % 4);
    const uint64_t upper = words == 2 ? drawn_from(state, block, first + 1) : 0;
    return upper << 32 | drawn_from(state, block, first);
}
