#include <stdio.h>

int main(void) {
    puts(LOUD ? "HELLO, HARBOUR" : "hello");
    return 0;
}
