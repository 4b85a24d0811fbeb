/* What a test tells the mock driver, and what that has seen. It is the driver's symbol `mock`. */
#ifndef TESTS_MOCK_H
#define TESTS_MOCK_H

typedef struct {
    /* A stream that is being captured, and one of a green context, whose context is then this field's address. */
    void *captured, *green;
    /* A wait stores the value there, as queued work would have. */
    unsigned char *late_byte, late_value;
    int waits, launches, allocations, copies;
    /* The latest wait's stream, and the latest launch's context. */
    void *waited_for, *launched_in;
} Mock;

#endif
