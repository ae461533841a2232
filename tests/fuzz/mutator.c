/* How libFuzzer changes an input. Each byte is a choice, so one is drawn afresh and never moved. */
#include "fuzz.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    uint8_t dice[4];
    fill_at_random(dice, sizeof dice, seed);
    /* Most inputs use only their first bytes. */
    const size_t start = room * dice[0] * dice[1] * dice[1] >> 24;
    const uint64_t number = (uint64_t)seed << 32;
    if (size < room || dice[2] < 32)
        fill_at_random(data, room, number);
    else if (dice[2] < 96)
        fill_at_random(data + start, room - start, number);
    else
        fill_at_random(data + start, room - start < 2 ? 1 : 1 + dice[3] % 2, number);
    return room;
}
