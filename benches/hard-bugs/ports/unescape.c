#include <ctype.h>
#include <stddef.h>

static int value(unsigned char digit) {
    return isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10;
}

/* Decodes in place, and gives the new length. */
size_t unescape(unsigned char *bytes, size_t length) {
    size_t written = 0;
    for (size_t at = 0; at < length; at++) {
        if (bytes[at] == '%' && at + 2 < length && isxdigit(bytes[at + 1]) && isxdigit(bytes[at + 2])) {
            bytes[written++] = 16 * value(bytes[at + 1]) + value(bytes[at + 2]);
            at += 2;
        } else {
            bytes[written++] = bytes[at];
        }
    }
    return written;
}
