/* With frame pointers, nothing that these call saves %rbp.  */
#include <stdio.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

KEPT long with_buffer(long a, long b, long c, long d, long e, long f, long g)
{
    char buffer[70000];
    return read(0, buffer, sizeof buffer) + a + b + c + d + e + f + g;
}

KEPT long with_array(int length)
{
    char buffer[length];
    return read(0, buffer, sizeof buffer) + 1;
}

KEPT long with_arguments(long n)
{
    volatile long kept[5] = {n};
    return with_buffer(1, 2, 3, 4, 5, 6, n) + kept[0] + n;
}

int main(int argc, char **argv)
{
    puts("ready");
    (void)fflush(stdout);
    return (argv[1][0] == 'a' ? with_array(100 * argc) : with_arguments(argc)) < 0;
}
