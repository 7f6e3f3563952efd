#include "miniz.c"

#define ROOM 4096

uint8_t *inflate_raw(const uint8_t *packed, size_t length, size_t *unpacked) {
    uint8_t *out = malloc(ROOM);
    *unpacked = tinfl_decompress_mem_to_mem(out, ROOM, packed, length, 0);
    return *unpacked == TINFL_DECOMPRESS_MEM_TO_MEM_FAILED ? NULL : out;
}
