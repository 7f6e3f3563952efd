/* The parent, which times the child and replaces it. */

static uint64_t milliseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000ull + now.tv_nsec / 1000000;
}

static uint64_t resident(pid_t child) {
    char text[100] = {0};
    unsigned long long pages = 0;
    int file;
    snprintf(text, sizeof text, "/proc/%d/statm", (int)child);
    if ((file = open(text, O_RDONLY)) < 0) return 0;
    if (read(file, text, sizeof text - 1) > 0) sscanf(text, "%*s %llu", &pages);
    close(file);
    return pages * sysconf(_SC_PAGESIZE);
}

/* Gives the child's status once it has ended, which closes `alive`. */
static int watch(pid_t child, int alive, uint64_t memory) {
    struct shared *shared = own.shared;
    struct pollfd end = {alive, POLLIN, 0};
    uint64_t call = 0, since = 0, cpu_since = 0, stopped = 0;
    clockid_t cpu = CLOCK_MONOTONIC;
    int status = 0;
#ifdef __linux__
    clock_getcpuclockid(child, &cpu);
#endif
    while (poll(&end, 1, TICK_MS) <= 0) {
        uint64_t now = milliseconds(CLOCK_MONOTONIC), used;
        /* What the child has started may hold the pipe. */
        if (waitpid(child, &status, WNOHANG) == child) return status;
        if (stopped && now > stopped + 1000) kill(child, SIGKILL);
        if (stopped || shared->phase != WORKING || shared->next >= shared->batch.size) continue;
        used = resident(child);
        shared->is_bloated = used > BLOATED;
        if (call != shared->calls) {
            call = shared->calls, since = now, cpu_since = milliseconds(cpu);
        } else if (used > memory) {
            shared->death.kind = "out of memory", stopped = now;
            kill(child, SIGKILL);
        } else if (now - since >= shared->batch.wall_ms
                   || (shared->batch.cpu_ms && milliseconds(cpu) - cpu_since >= shared->batch.cpu_ms)) {
            shared->death.kind = "hang", stopped = now;
            kill(child, SIGALRM);
        }
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status;
}

/* As lines: the kind, a number, three texts, and the addresses of the frames. */
static void put_death(int status) {
    struct shared *shared = own.shared;
    struct death *death = &shared->death;
    char *text = (char *)shared->replies + shared->used + sizeof(struct header);
    if (!death->kind) death->kind = WIFSIGNALED(status) ? "signal" : "exit";
    if (!death->code && (!strcmp(death->kind, "signal") || !strcmp(death->kind, "exit"))) {
        death->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    text += sprintf(text, "%s\n%ld\n%.399s\n%.399s\n%.399s", death->kind, death->code, death->what, death->check, death->place);
    for (int at = 0; at < death->frames; at++) text += sprintf(text, "\n%#llx", (unsigned long long)death->frame[at]);
    own.out = (unsigned char *)text;
    commit(DIED, own.out);
    /* Each further one would take as long. */
    if (!strcmp(death->kind, "hang") || !strcmp(death->kind, "out of memory")) shared->next = shared->batch.size;
}

int main(int count, char **arguments) {
    struct rlimit limit = {0, 0};
    struct death unused = {0};
    struct shared *shared = mmap(0, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON | MAP_NORESERVE, -1, 0);
    uint64_t memory = count == 2 ? strtoull(arguments[1], 0, 10) : 0;
    if (shared == MAP_FAILED || !memory) return perror("the worker can't start"), 1;
    own.shared = shared, own.stack_top = (char *)&limit;
    setrlimit(RLIMIT_CORE, &limit);
    getrlimit(RLIMIT_STACK, &limit);
    own.stack_size = limit.rlim_cur < 1u << 30 ? limit.rlim_cur : 1u << 30;
    /* The user's code reads nothing, and prints only to standard error. */
    own.requests = fcntl(0, F_DUPFD_CLOEXEC, 100), own.replies = fcntl(1, F_DUPFD_CLOEXEC, 100);
    dup2(open("/dev/null", O_RDONLY), 0), dup2(2, 1);
    setvbuf(stdout, 0, _IOLBF, 0);
    /* What is set up on first use is then not set up again in each child. */
    _Unwind_Backtrace(add_frame, &unused);
    has_changed();
    for (;;) {
        int alive[2], status;
        pid_t child;
        memset(&shared->death, 0, sizeof shared->death);
        shared->is_bloated = 0;
        if (pipe(alive) || (child = fork()) < 0) return perror("the worker can't fork"), 1;
        if (!child) serve();
        close(alive[1]);
        status = watch(child, alive[0], memory);
        close(alive[0]);
        if (shared->phase == WAITING) _exit(status != 0);
        if (shared->phase == WORKING && shared->next < shared->batch.size) put_death(status);
    }
}
