#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint32_t sum(const char *bytes, size_t length) {
    uint32_t sum = 0;
    for (size_t i = 0; i < length; i++) sum += bytes[i];
    return sum;
}

static int deeper(int depth) { return deeper(depth ^ 1) + 1; } /* recursion */
static int *dangling(void) { int local = 1, *volatile at = &local; return at; }

int32_t mishap(uint8_t which, const uint8_t *bytes, size_t length) {
    char small[2], *block;
    int32_t near = INT32_MAX - 3;
    switch (which) {
    case 1: return bytes[length]; /* past the end */
    case 2: memcpy(small, bytes, length); return 0; /* stack */
    case 3: free(block = malloc(1)); return *block; /* freed */
    case 4: return (near += length < 4 ? 0 : 4) < 0; /* overflow */
    case 5: return *(int *)(uintptr_t)(which * 64); /* wild */
    case 6: exit(3); /* exit */
    case 7: assert(length < 2); return 0; /* assertion */
    case 8: return deeper(0);
    case 9: return *dangling() - 1; /* dangling */
    }
    return 0;
}

uint32_t spin(uint32_t n) {
    volatile int turns = 0;
    while (n >= 1000 && n % 2 == 0) turns ^= 1; /* loop */
    return n == 7 ? 0 : n;
}

uint32_t greedy(uint32_t n) {
    while (n > 2) memset(malloc(1 << 20), 1, 1 << 20);
    return n;
}

/* Right, however untidy. */
uint32_t untidy(uint32_t n) {
    static uint32_t *squares, scratch;
    if (!squares) {
        squares = malloc(256 * sizeof *squares);
        for (uint32_t i = 0; i < 256; i++) squares[i] = i * i;
    }
    memset(malloc(1 << 18), 1, 1 << 18);
    printf("%s", n == 0 ? "zero\n" : "");
    scratch = n + (getchar() != EOF);
    if (n % 64 == 0) usleep(100);
    return squares[scratch & 255];
}

uint32_t remembers(uint32_t n) {
    static uint32_t last;
    uint32_t before = last;
    last = n;
    return before == 200 && n != 200 ? 0 : n;
}

uint32_t unset(uint8_t n) {
    uint32_t local, *block = malloc(4);
    if (n < 10) local = *block = n;
    return n < 100 ? local : *block;
}

uint32_t magic(const char *text) { return strcmp(text, "open-sesame") == 0 ? 0 : strlen(text); }
