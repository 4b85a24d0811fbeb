/* Tells the library its release, before any of the program's own initialisers can call it. */
#if defined(OXPP_NPP_RELEASE) && !defined(OXPP_HAS_STATED_RELEASE)
#define OXPP_HAS_STATED_RELEASE
#ifdef __cplusplus
extern "C" {
#endif
#ifdef _WIN32
NppStatus oxppSetNppRelease(const char *pName);
#else
/* A program may use the headers for their types alone. */
__attribute__((weak)) NppStatus oxppSetNppRelease(const char *pName);
#endif

#ifndef _MSC_VER
__attribute__((constructor(101)))
#endif
static void oxppStateNppRelease(void) {
#ifndef _WIN32
  if (!oxppSetNppRelease) return;
#endif
  oxppSetNppRelease(OXPP_TEXT_OF(OXPP_NPP_RELEASE));
}

#ifdef _MSC_VER
#pragma section(".CRT$XCT", read)
#pragma comment(linker, "/include:oxppNppReleaseInitialiser")
extern void (*const oxppNppReleaseInitialiser)(void);
__declspec(selectany) __declspec(allocate(".CRT$XCT")) void (*const oxppNppReleaseInitialiser)(void) = oxppStateNppRelease;
#endif
#ifdef __cplusplus
}
#endif
#endif
