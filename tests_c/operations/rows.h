/* A row of one channel, and a check of a call and its result. */
#include "images.h"

#define ROW(element, type, ...) \
    image(element, OXPP_CHANNELS_C1, sizeof((type[]){__VA_ARGS__}) / sizeof(type), 1, (type[]){__VA_ARGS__})
#define GIVES(call, result, type, ...) CHECK((call) == NPP_SUCCESS && holds(result, (type[]){__VA_ARGS__}))
