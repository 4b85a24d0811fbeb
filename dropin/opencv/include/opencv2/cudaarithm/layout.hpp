// Transposes, flips and borders.
#pragma once

#include <oxpp_cv_core.hpp>

namespace cv {
namespace cuda {

// Makes each column a row. Pixels may have 1, 2, 3, 4, 6, 8, 12 or 16 bytes.
void transpose(InputArray src1, OutputArray dst, Stream& stream = Stream::Null());

// Reverses the rows if flipCode is 0, the columns if it is positive, and otherwise both. Pixels are as for transpose.
void flip(InputArray src, OutputArray dst, int flipCode, Stream& stream = Stream::Null());

// Surrounds the source with a border. It takes any depth of up to 32 bits, and reads nothing around an ROI.
void copyMakeBorder(InputArray src, OutputArray dst, int top, int bottom, int left, int right, int borderType,
                    Scalar value = Scalar(), Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
