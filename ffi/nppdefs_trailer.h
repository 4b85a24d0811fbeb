#if defined(OXPP_NPP_RELEASE) && !defined(OXPP_HAS_STATED_RELEASE)
#define OXPP_HAS_STATED_RELEASE
#ifdef __cplusplus
extern "C"
#endif
__attribute__((weak)) NppStatus oxppSetNppRelease(const char *pName);

/* Tells the library, if the program has it, before any of the program's own initialisers can call it. */
__attribute__((constructor(101))) static void oxppStateNppRelease(void) {
  if (oxppSetNppRelease) oxppSetNppRelease(OXPP_TEXT_OF(OXPP_NPP_RELEASE));
}
#endif
