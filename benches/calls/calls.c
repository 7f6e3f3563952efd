#include <stddef.h>
#include <stdint.h>

uint32_t add(uint32_t a, uint32_t b) { return a + b; }

uint32_t checksum(const uint8_t *bytes, size_t length) {
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < length; i++) hash = (hash ^ bytes[i]) * 0x01000193;
    return hash;
}

void reverse(uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length / 2; i++) {
        uint8_t first = bytes[i];
        bytes[i] = bytes[length - 1 - i];
        bytes[length - 1 - i] = first;
    }
}
