// Magnitudes and angles.
#pragma once

#include <oxpp_cv_core.hpp>

namespace cv {
namespace cuda {

// Vectors come as two CV_32F matrices, or as one of CV_32FC2. Angles go from 0 to a whole turn.

// Each vector's length.
CV_EXPORTS void magnitude(InputArray x, InputArray y, OutputArray magnitude, Stream& stream = Stream::Null());
CV_EXPORTS void magnitude(InputArray xy, OutputArray magnitude, Stream& stream = Stream::Null());

// Its square.
CV_EXPORTS void magnitudeSqr(InputArray x, InputArray y, OutputArray magnitude, Stream& stream = Stream::Null());
CV_EXPORTS void magnitudeSqr(InputArray xy, OutputArray magnitude, Stream& stream = Stream::Null());

// Each vector's angle.
CV_EXPORTS void phase(InputArray x, InputArray y, OutputArray angle, bool angleInDegrees = false,
                      Stream& stream = Stream::Null());
CV_EXPORTS void phase(InputArray xy, OutputArray angle, bool angleInDegrees = false, Stream& stream = Stream::Null());

// Both in one pass. The last form writes them as two channels.
CV_EXPORTS void cartToPolar(InputArray x, InputArray y, OutputArray magnitude, OutputArray angle, bool angleInDegrees = false,
                            Stream& stream = Stream::Null());
CV_EXPORTS void cartToPolar(InputArray xy, OutputArray magnitude, OutputArray angle, bool angleInDegrees = false,
                            Stream& stream = Stream::Null());
CV_EXPORTS void cartToPolar(InputArray xy, OutputArray magnitudeAngle, bool angleInDegrees = false,
                            Stream& stream = Stream::Null());

// The way back, in CV_32F or CV_64F. An empty `magnitude` stands for ones.
CV_EXPORTS void polarToCart(InputArray magnitude, InputArray angle, OutputArray x, OutputArray y, bool angleInDegrees = false,
                            Stream& stream = Stream::Null());
CV_EXPORTS void polarToCart(InputArray magnitude, InputArray angle, OutputArray xy, bool angleInDegrees = false,
                            Stream& stream = Stream::Null());
CV_EXPORTS void polarToCart(InputArray magnitudeAngle, OutputArray xy, bool angleInDegrees = false,
                            Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
