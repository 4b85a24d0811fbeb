// Connected components.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// Both give the same labels.
enum ConnectedComponentsAlgorithmsTypes { CCL_DEFAULT = -1, CCL_BKE = 0 };

// Labels each region of nonzero bytes with one more than the index of its first pixel, and the zeros with 0. The
// connectivity is 8 or 4, and `ltype` is CV_32S.
void connectedComponents(InputArray image, OutputArray labels, int connectivity, int ltype,
                         ConnectedComponentsAlgorithmsTypes ccltype);
void connectedComponents(InputArray image, OutputArray labels, int connectivity = 8, int ltype = CV_32S);

}  // namespace cuda
}  // namespace cv
