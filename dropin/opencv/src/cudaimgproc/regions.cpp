#include <climits>
#include <opencv2/cudaimgproc/regions.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

void connectedComponents(InputArray image, OutputArray labels, int connectivity, int ltype,
                         ConnectedComponentsAlgorithmsTypes ccltype) {
    CV_Check(connectivity, connectivity == 8 || connectivity == 4, "the connectivity must be 8 or 4");
    CV_CheckTypeEQ(ltype, CV_32S, "labels are CV_32S");
    if (ccltype != CCL_DEFAULT && ccltype != CCL_BKE) CV_Error(Error::StsBadArg, "the algorithm must be CCL_DEFAULT or CCL_BKE");
    Call call(Stream::Null());
    const Image from = call.input(image);
    CV_CheckType(from.type(), CV_ELEM_SIZE(from.type()) == 1, "connectedComponents takes one channel of bytes");
    if (int64(from.size().width) * from.size().height > INT_MAX) CV_Error(Error::StsOutOfRange, "the labels would not fit CV_32S");
    const Image to = call.output(labels, from.size(), CV_32SC1);
    OxppImage as_unsigned = *static_cast<const OxppImage*>(to);
    as_unsigned.element = OXPP_ELEMENT_U32;
    const OxppLabelSettings settings{connectivity == 8 ? OXPP_CONNECTIVITY_EIGHT : OXPP_CONNECTIVITY_FOUR};
    call.finish(oxppLabelMask(from.as(CV_8UC1), &as_unsigned, &settings, call.stream()));
}

void connectedComponents(InputArray image, OutputArray labels, int connectivity, int ltype) {
    connectedComponents(image, labels, connectivity, ltype, CCL_DEFAULT);
}

}  // namespace cv::cuda
