#include <opencv2/cudaimgproc/blend.hpp>
#include <opencv2/cudaimgproc/colour.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

static void check_blended_pair(const Image& first, const Image& second) {
    if (first.size() != second.size() || first.type() != second.type())
        CV_Error(Error::StsBadArg, "the two images must have one size and type");
}

void blendLinear(InputArray img1, InputArray img2, InputArray weights1, InputArray weights2, OutputArray result,
                 Stream& stream) {
    Call call(stream);
    const Image first = call.input(img1), second = call.input(img2);
    const Image first_weights = call.input(weights1), second_weights = call.input(weights2);
    check_blended_pair(first, second);
    const Image to = call.output(result, first.size(), first.type());
    OxppBlendLinearSettings settings = oxppBlendLinearDefaults();
    settings.epsilon = 1e-5f;
    settings.truncates = true;
    call.finish(oxppBlendLinear(first, second, first_weights, second_weights, to, &settings, call.stream()));
}

void alphaComp(InputArray img1, InputArray img2, OutputArray dst, int alpha_op, Stream& stream) {
    static constexpr OxppComposite operators[] = {OXPP_COMPOSITE_OVER, OXPP_COMPOSITE_IN,  OXPP_COMPOSITE_OUT,
                                                  OXPP_COMPOSITE_ATOP, OXPP_COMPOSITE_XOR, OXPP_COMPOSITE_PLUS};
    CV_Check(alpha_op, alpha_op >= ALPHA_OVER && alpha_op <= ALPHA_PREMUL, "the operator must be one of AlphaCompTypes");
    OxppCompositeSettings settings{OXPP_COMPOSITE_FIRST, OXPP_COLOURS_STRAIGHT};
    if (alpha_op != ALPHA_PREMUL) {
        settings.operation = operators[alpha_op % ALPHA_OVER_PREMUL];
        if (alpha_op >= ALPHA_OVER_PREMUL) settings.colours = OXPP_COLOURS_PREMULTIPLIED;
    }
    Call call(stream);
    const Image first = call.input(img1), second = call.input(img2);
    CV_CheckEQ(first.channels(), 4, "compositing takes three colours and alpha");
    check_blended_pair(first, second);
    const Image to = call.output(dst, first.size(), first.type());
    call.finish(oxppComposite(first, second, to, &settings, call.stream()));
}

}  // namespace cv::cuda
