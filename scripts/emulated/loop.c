// A UCI engine for ARM whose node is exactly 1000 instructions: 750 in `long_loop`, 250 in `short_loop`.
#include <stdio.h>
#include <string.h>

#define NODES 50000
// Two instructions a turn, one before the loop and the return: 2 * turns + 2.
#define LOOP(name, turns) \
    ".globl " name "\n.type " name ", %function\n" name ":\n.cfi_startproc\n" \
    "mov x0, " turns "\n1: subs x0, x0, 1\nb.ne 1b\nret\n.cfi_endproc\n.size " name ", . - " name "\n"

// Each leaves two instructions of its share to the four of the loop in `search`.
__asm__(".text\n" LOOP("long_loop", "373") LOOP("short_loop", "123"));

static void search(long nodes) {
    __asm__ volatile("1: bl long_loop\nbl short_loop\nsubs %0, %0, 1\nb.ne 1b" : "+r"(nodes) : : "x0", "x30", "cc");
}

int main(void) {
    char line[4096];
    setlinebuf(stdout);
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strcmp(line, "uci\n")) puts("id name Loop\nuciok");
        if (!strcmp(line, "isready\n")) puts("readyok");
        if (!strncmp(line, "go", 2)) {
            search(NODES);
            printf("info depth 1 score cp 0 nodes %d\nbestmove 0000\n", NODES);
        }
    }
}
