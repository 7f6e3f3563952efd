/* Edges and comparisons, counted as the CLI's callbacks count those of Rust. */

#ifdef ORACLE_COVERAGE
static uint64_t mix(uint64_t a, uint64_t b) { return ((a << 29 | a >> 35) ^ b) * 0x9e3779b97f4a7c15ull; }

/* The slots of the edges follow those of the comparisons. */
static void count(uint64_t hash, int is_edge) {
    uint32_t slot = (hash >> 32) % SLOTS + is_edge * SLOTS;
    if (!own.counts[slot]) own.touched[own.touched_count++] = slot;
    own.counts[slot] += own.counts[slot] < 255;
}

#define SITE(address) (uint32_t)((uintptr_t)(address) - (uintptr_t)oracle_call)
#define CALLER SITE(__builtin_return_address(0))

void __sanitizer_cov_trace_pc(void) {
    uint32_t block = CALLER;
    if (!own.is_calling) return;
    count(mix(own.block, block), 1);
    own.block = block, own.steps++;
}

static void note_closeness(uint32_t site, uint64_t closeness) { count(mix(mix(0, site), closeness), 0); }

/* A loop must not crowd out the comparisons that follow it. */
static int has_room(uint32_t site) {
    unsigned char *seen = &own.places[mix(0, site) >> 54];
    return own.shared->batch.flags & WANTS_OPERANDS && *seen < 8 && ++*seen;
}

/* With a length beyond the room, each is a text that ends at its NUL. */
static void keep(const void *a, const void *b, size_t length, int are_numbers, int is_first_constant) {
    struct operands *kept = &own.operands[own.operand_count];
    if (own.operand_count == OPERANDS) return;
    own.operand_count++;
    for (int side = 0; side < 2; side++) {
        const unsigned char *from = side ? b : a;
        for (size_t at = 0, has_ended = 0; at < OPERAND_BYTES; at++) {
            kept->bytes[side][at] = has_ended || at >= length ? 0 : from[at];
            has_ended = length > OPERAND_BYTES && !kept->bytes[side][at];
        }
    }
    kept->length = length, kept->are_numbers = are_numbers, kept->is_first_constant = is_first_constant;
}

static void numbers(uint32_t site, uint64_t a, uint64_t b, int width, int is_constant) {
    uint64_t gap = a > b ? a - b : b - a, unlike = 0;
    /* Addresses change from run to run. */
    if (!own.is_calling || b >> 46 == 1 || b >> 47 == 1 || (!is_constant && (a >> 46 == 1 || a >> 47 == 1))) return;
    if (is_constant && a > 0xff) {
        for (uint64_t bits = a ^ b; bits; bits >>= 8) unlike += (bits & 0xff) != 0;
        note_closeness(site, unlike);
    } else if (is_constant && width <= 4 && a >= 0x20) {
        own.matched = a == b ? own.matched + 1 : 0;
        if (a == b) note_closeness(site, own.matched < 16 ? own.matched : 16);
    } else if (!is_constant) {
        note_closeness(site, gap < 2 ? gap : gap < 4 ? 2 : gap < 8 ? 3 : 4);
    }
    if (a != b && has_room(site)) keep(&a, &b, width, 1, is_constant);
}

#define COMPARISONS(width, type) \
    void __sanitizer_cov_trace_cmp##width(type a, type b) { numbers(CALLER, a, b, width, 0); } \
    void __sanitizer_cov_trace_const_cmp##width(type a, type b) { numbers(CALLER, a, b, width, 1); }
COMPARISONS(1, uint8_t)
COMPARISONS(2, uint16_t)
COMPARISONS(4, uint32_t)
COMPARISONS(8, uint64_t)
void __sanitizer_cov_trace_cmpf(float a, float b) {}
void __sanitizer_cov_trace_cmpd(double a, double b) {}

/* `cases` has their number, their width in bits, and then each. */
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    if (!own.is_calling || !has_room(CALLER)) return;
    for (uint64_t at = 0; at < cases[0] && at < 32; at++) keep(&cases[2 + at], &value, cases[1] / 8, 1, 1);
}

static void texts(void *caller, const char *a, const char *b, size_t most, int ends_at_nul, int order) {
    char both[2][OPERAND_BYTES + 1] = {{0}};
    size_t same = 0, lengths[2] = {0, 0};
    if (!own.is_calling || !most || !is_in_program((uintptr_t)caller)) return;
    /* Nothing may be read beyond a NUL, or beyond `most`. */
    most = most < OPERAND_BYTES ? most : OPERAND_BYTES;
    for (int side = 0; side < 2; side++) {
        const char *from = side ? b : a;
        for (size_t *at = &lengths[side]; *at < most && (from[*at] || !ends_at_nul); ++*at) both[side][*at] = from[*at];
    }
    while (same < lengths[0] && both[0][same] == both[1][same]) same++;
    note_closeness(SITE(caller), 2 * same + (order == 0));
    /* An operand is looked for in the input, so it takes one that is long enough to be found. */
    note_closeness(~SITE(caller), (lengths[0] < 4 ? lengths[0] : 4) * 8 + (lengths[1] < 4 ? lengths[1] : 4));
    /* One call in a loop may try each word of a table. */
    if (order != 0 && has_room(SITE(caller) + 256 * (both[0][0] ^ both[1][0]))) keep(both[0], both[1], ends_at_nul ? OPERAND_BYTES + 1 : most, 0, 0);
}

void __sanitizer_weak_hook_memcmp(void *at, const char *a, const char *b, size_t n, int order) { texts(at, a, b, n, 0, order); }
void __sanitizer_weak_hook_strncmp(void *at, const char *a, const char *b, size_t n, int order) { texts(at, a, b, n, 1, order); }
void __sanitizer_weak_hook_strncasecmp(void *at, const char *a, const char *b, size_t n, int order) { texts(at, a, b, n, 1, order); }
void __sanitizer_weak_hook_strcmp(void *at, const char *a, const char *b, int order) { texts(at, a, b, -1, 1, order); }
void __sanitizer_weak_hook_strcasecmp(void *at, const char *a, const char *b, int order) { texts(at, a, b, -1, 1, order); }
#endif
