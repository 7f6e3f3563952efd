/* With -DMENDED, this is without its three planted bugs. */

#include "wire.h"

#include <string.h>

uint16_t checksum(const char *bytes, size_t length) {
    uint32_t low = 0, high = 0;
    for (size_t i = 0; i < length; i++) {
#ifdef MENDED
        low = (low + (uint8_t)bytes[i]) % 255;
#else
        low = (low + (signed char)bytes[i]) % 255; /* A byte from 128 on counts as negative. */
#endif
        high = (high + low) % 255;
    }
    return high << 8 | low;
}

int expand(const uint8_t *pairs, size_t length, uint8_t *out, size_t room) {
    size_t used = 0;
    for (size_t i = 0; i < length; i += 2) {
#ifdef MENDED
        if (i + 1 == length) return -1;
#endif
        if (pairs[i] > room - used) return -1;
        memset(out + used, pairs[i + 1], pairs[i]); /* The last pair may have no second half. */
        used += pairs[i];
    }
    return used;
}

/* Gives -1 unless a number up to `most` comes next, and then `end`. */
static int field(const char **text, int most, char end) {
    const char *start = *text;
    int value = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) {
#ifdef MENDED
        if (value > most) return -1;
#endif
        value = value * 10 + (**text - '0'); /* Ten digits may overflow. */
    }
    return *text > start && value <= most && *(*text)++ == end ? value : -1;
}

bool parse_endpoint(const char *text, struct endpoint *out) {
    struct endpoint read;
    int value;
    for (int i = 0; i < 4; i++) {
        if ((value = field(&text, 255, i < 3 ? '.' : ':')) < 0) return false;
        read.address[i] = value;
    }
    if ((value = field(&text, 65535, '\0')) < 0) return false;
    read.port = value;
    *out = read;
    return true;
}
