/* A driver that refuses to start, with a code that oxpp's message must give. */
__declspec(dllexport) int cuInit(unsigned flags) { return 803 + (int)flags; }
