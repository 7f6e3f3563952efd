/* The worker of a C side. A parent that never runs the user's code forks a child that does, and
 * another whenever that one dies. The two share the batch of calls and the replies so far, so a
 * crash costs one fork and loses nothing. worker.rs has the other end of the exchange.
 *
 * The files of this folder are compiled as one, in the order that build.rs gives. */

#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

/* The user's code may have functions of these names. */
#ifdef __linux__
#include <sys/syscall.h>
#define read(...) syscall(SYS_read, __VA_ARGS__)
#define write(...) syscall(SYS_write, __VA_ARGS__)
#define open(...) syscall(SYS_openat, AT_FDCWD, __VA_ARGS__)
#define close(...) syscall(SYS_close, __VA_ARGS__)
#endif

#define WEAK __attribute__((weak))
#define ROOM (64u << 20)
#define SPARE (1u << 20)
#define FRAMES 32
#define TICK_MS 5
/* A child that has leaked this much is replaced. */
#define BLOATED (256ull << 20)
/* With more global data than this, a fork is cheaper than looking for a change. */
#define MOST_COMPARED (4u << 20)
/* How often a call that hangs is looked at, so that the same line is named each time. */
#define SAMPLES 200
/* After this many deaths, and over a quarter of its calls, the rest of a batch is not worth its forks. */
#define MANY_DEATHS 8
#define SLOTS (1u << 15)
#define OPERANDS 256
#define OPERAND_BYTES 64

enum { VALUE, TOO_LONG, SPARED, DIED };
enum { WAITING, WORKING, RENEWING };
enum { STARTS_AFRESH = 1, WANTS_OPERANDS = 2 };

struct death {
    const char *kind;
    long code;
    int frames;
    uintptr_t frame[FRAMES];
    char what[400], check[400], place[400];
};

struct shared {
    volatile int phase, is_bloated;
    volatile uint64_t calls;
    struct { uint64_t size, flags, wall_ms, cpu_ms; } batch;
    /* Where the next call starts, and where its record will. */
    size_t next, used;
    /* Of this batch. */
    unsigned answered, died;
    struct death death;
    unsigned char requests[ROOM], replies[ROOM + SPARE];
};

struct header { uint32_t size, tag, value; };
struct block { unsigned char *start, *end; int argument; };
struct operands { unsigned char bytes[2][OPERAND_BYTES], length, are_numbers, is_first_constant; };

/* All that the driver changes is here, so that the rest of the program's data is the user's. */
static struct {
    struct shared *shared;
    int requests, replies, is_used, is_too_long, samples;
    volatile int is_calling;
    const unsigned char *in;
    unsigned char *out;
    struct block *blocks;
    size_t block_count, block_room;
    char *stack_top;
    uint64_t stack_size;
    uintptr_t *clean;
    uint64_t steps;
    uint32_t block, matched, touched_count, operand_count;
    uint16_t touched[2 * SLOTS];
    unsigned char counts[2 * SLOTS], places[1024];
    struct operands operands[OPERANDS];
    char signal_stack[1 << 17];
} own __attribute__((aligned(8)));

void oracle_call(void);
