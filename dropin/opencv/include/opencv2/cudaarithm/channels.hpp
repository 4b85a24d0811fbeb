// Splitting and merging channels, and lookups.
#pragma once

#include <oxpp_cv_core.hpp>
#include <vector>

namespace cv {
namespace cuda {

// Interleaves one to four planes of one size and depth.
void merge(const GpuMat* src, size_t n, OutputArray dst, Stream& stream = Stream::Null());
void merge(const std::vector<GpuMat>& src, OutputArray dst, Stream& stream = Stream::Null());

// Copies each of one to four channels to its own plane. A plane that has the right size and type keeps its memory.
void split(InputArray src, GpuMat* dst, Stream& stream = Stream::Null());
void split(InputArray src, std::vector<GpuMat>& dst, Stream& stream = Stream::Null());

// Replaces each byte by its entry in a table.
class LookUpTable : public Algorithm {
public:
    virtual void transform(InputArray src, OutputArray dst, Stream& stream = Stream::Null()) = 0;
};

// Copies a table of 256 bytes for all channels, or of 256 pixels with an entry for each channel.
Ptr<LookUpTable> createLookUpTable(InputArray lut);

}  // namespace cuda
}  // namespace cv
