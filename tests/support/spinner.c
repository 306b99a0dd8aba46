// A UCI engine whose time is known: of every node, 60% goes to `evaluate` and 40% to `generate`.
// Each option is a number: Extra adds that many percent of a node to `generate`, Nap sleeps that many
// milliseconds in a search, and Crash or Hang is the search in which it does so.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define SPIN(turns) \
    for (long turn = 0; turn < (turns); turn++) { \
        state = state * 6364136223846793005UL + 1; \
        __asm__ volatile("" : "+r"(state)); \
    }

enum { THREADS, EXTRA, NAP, CRASH, HANG, OPTIONS };
static const char *const names[OPTIONS] = {"Threads", "Extra", "Nap", "Crash", "Hang"};
static int options[OPTIONS] = {1};
static double deadline_ms;
static atomic_long nodes;

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

KEPT unsigned long evaluate(unsigned long state) {
    SPIN(6000);
    return state;
}

KEPT unsigned long generate(unsigned long state) {
    SPIN(4000 + 100 * options[EXTRA]);
    return state;
}

KEPT unsigned long search(int depth, unsigned long state) {
    nodes++;
    state = generate(evaluate(state));
    return depth == 0 ? state : search(depth - 1, state) ^ search(depth - 1, ~state);
}

KEPT void *think(void *unused) {
    // For these two, GCC aligns the stack as it does in engines that use vectors.
    _Alignas(64) volatile char aligned[1] = {1};
    volatile char sized_late[options[THREADS]];
    do sized_late[0] = search(2, aligned[0]);
    while (now_ms() < deadline_ms);
    return unused;
}

static inline __attribute__((always_inline)) void go(int movetime_ms) {
    static int searches;
    static pthread_t threads[1024];
    nodes = 0, deadline_ms = now_ms() + movetime_ms;
    for (int index = 1; index < options[THREADS]; index++) pthread_create(&threads[index], NULL, think, NULL);
    think(NULL);
    for (int index = 1; index < options[THREADS]; index++) pthread_join(threads[index], NULL);
    usleep(1000 * options[NAP]);
    if (++searches == options[CRASH]) abort();
    while (searches == options[HANG]) search(2, 1);
    printf("info depth 1 score cp 0 nodes %ld\nbestmove 0000\n", (long)nodes);
}

int main(void) {
    char line[4096], name[32];
    int number;
    setlinebuf(stdout);
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strcmp(line, "uci\n")) {
            puts("id name Spinner");
            for (int index = 0; index < OPTIONS; index++)
                printf("option name %s type spin default %d min 0 max 1024\n", names[index], options[index]);
            puts("uciok");
        } else if (!strcmp(line, "isready\n")) {
            puts("readyok");
        } else if (sscanf(line, "setoption name %31s value %d", name, &number) == 2) {
            for (int index = 0; index < OPTIONS; index++)
                if (!strcmp(name, names[index])) options[index] = number;
        } else if (sscanf(line, "go movetime %d", &number) == 1) {
            go(number);
        }
    }
}
