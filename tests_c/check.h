#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

/* Unlike assert, it stays in a release build. */
#define CHECK(...)                                                           \
    do {                                                                     \
        if (!(__VA_ARGS__)) {                                                \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
            exit(1);                                                         \
        }                                                                    \
    } while (0)

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
