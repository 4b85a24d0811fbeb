#include <stddef.h>
#include <stdlib.h>

/* Programs expect NPP's headers to bring CUDA's. Define OXPP_NO_CUDA_HEADERS to leave them out. */
#if !defined(OXPP_NO_CUDA_HEADERS) && defined(__has_include)
#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#endif
#endif
#ifndef __DRIVER_TYPES_H__
typedef struct CUstream_st *cudaStream_t;
#endif

#ifdef _MSC_VER
#define OXPP_ALIGNED(bytes) __declspec(align(bytes))
#define OXPP_NAMELESS __pragma(warning(suppress : 4201))
#else
#define OXPP_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define OXPP_NAMELESS __extension__
#endif

/* OXPP_NPP_RELEASE chooses the release of NPP whose interface this is, by its version of CUDA, such as 12.8.
 * One that oxpp does not know has no header in oxpp/releases. */
#define OXPP_QUOTED(text) #text
#define OXPP_TEXT_OF(macro) OXPP_QUOTED(macro)
#ifdef OXPP_NPP_RELEASE
#include OXPP_TEXT_OF(oxpp/releases/OXPP_NPP_RELEASE.h)
#else
#include "oxpp/releases/default.h"
#endif

#define NPP_VERSION_MAJOR NPP_VER_MAJOR
#define NPP_VERSION_MINOR NPP_VER_MINOR
#define NPP_VERSION_PATCH NPP_VER_PATCH
#define NPP_VERSION_BUILD NPP_VER_BUILD
#define NPP_VERSION (1000 * NPP_VER_MAJOR + 100 * NPP_VER_MINOR + NPP_VER_PATCH)

#define NPP_MIN_8U 0
#define NPP_MAX_8U 0xff
#define NPP_MIN_16U 0
#define NPP_MAX_16U 0xffff
#define NPP_MIN_32U 0
#define NPP_MAX_32U 0xffffffffU
#define NPP_MIN_64U 0
#define NPP_MAX_64U 0xffffffffffffffffULL
#define NPP_MAX_8S 0x7f
#define NPP_MIN_8S (-NPP_MAX_8S - 1)
#define NPP_MAX_16S 0x7fff
#define NPP_MIN_16S (-NPP_MAX_16S - 1)
#define NPP_MAX_32S 0x7fffffff
#define NPP_MIN_32S (-NPP_MAX_32S - 1)
#define NPP_MAX_64S 0x7fffffffffffffffLL
#define NPP_MIN_64S (-NPP_MAX_64S - 1)
#define NPP_MINABS_32F 1.175494351e-38f
#define NPP_MAXABS_32F 3.402823466e+38f
#define NPP_MINABS_64F 2.2250738585072014e-308
#define NPP_MAXABS_64F 1.7976931348623158e+308

#define NPP_HOG_MAX_CELL_SIZE 16
#define NPP_HOG_MAX_BLOCK_SIZE 64
#define NPP_HOG_MAX_BINS_PER_CELL 16
#define NPP_HOG_MAX_CELLS_PER_DESCRIPTOR 256
#define NPP_HOG_MAX_OVERLAPPING_BLOCKS_PER_DESCRIPTOR 256
#define NPP_HOG_MAX_DESCRIPTOR_LOCATIONS_PER_CALL 128

#define NPP_CONTOUR_DIRECTION_SOUTH_EAST 1
#define NPP_CONTOUR_DIRECTION_SOUTH 2
#define NPP_CONTOUR_DIRECTION_SOUTH_WEST 4
#define NPP_CONTOUR_DIRECTION_WEST 8
#define NPP_CONTOUR_DIRECTION_EAST 16
#define NPP_CONTOUR_DIRECTION_NORTH_EAST 32
#define NPP_CONTOUR_DIRECTION_NORTH 64
#define NPP_CONTOUR_DIRECTION_NORTH_WEST 128
#define NPP_CONTOUR_DIRECTION_ANY_NORTH 224
#define NPP_CONTOUR_DIRECTION_ANY_WEST 140
#define NPP_CONTOUR_DIRECTION_ANY_SOUTH 7
#define NPP_CONTOUR_DIRECTION_ANY_EAST 49

#define NPP_HALF_TO_NPP16F(pHalf) (*(Npp16f *)(void *)(pHalf))
