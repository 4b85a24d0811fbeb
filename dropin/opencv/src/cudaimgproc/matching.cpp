#include <opencv2/cudaimgproc/matching.hpp>

#include "../call.hpp"

namespace cv::cuda {

namespace {

class TemplateMatcher final : public TemplateMatching {
public:
    TemplateMatcher(int depth, int method) : depth_(depth), method_(method), settings_(oxppMatchDefaults()) {
        settings_.measure = method <= TM_SQDIFF_NORMED  ? OXPP_MATCH_MEASURE_SQUARED_DISTANCE
                            : method <= TM_CCORR_NORMED ? OXPP_MATCH_MEASURE_CORRELATION
                                                        : OXPP_MATCH_MEASURE_CENTRED_CORRELATION;
        settings_.normalizes = method == TM_SQDIFF_NORMED || method == TM_CCORR_NORMED || method == TM_CCOEFF_NORMED;
    }

    void match(InputArray image, InputArray templ, OutputArray result, Stream& stream) override {
        bridge::Call call(stream);
        const bridge::Image scene = call.input(image), pattern = call.input(templ);
        CV_CheckDepthEQ(scene.depth(), depth_, "the image must have the depth that the matcher was made for");
        CV_CheckTypeEQ(pattern.type(), scene.type(), "the template must have the image's type");
        const Size places = scene.size() - pattern.size() + Size(1, 1);
        if (places.empty()) CV_Error(Error::StsBadSize, "the template must fit within the image");
        const bridge::Image scores = call.output(result, places, CV_32FC1);
        bridge::check(oxppMatchTemplateJointly(scene, pattern, scores, &settings_, call.stream()));
        if (method_ == TM_SQDIFF_NORMED) {
            const double greatest = 1;
            const OxppThresholdSettings above{OXPP_SIDE_ABOVE};
            bridge::check(oxppThreshold(scores, scores, &greatest, &greatest, &above, call.stream()));
        }
        call.finish();
    }

private:
    const int depth_, method_;
    OxppMatchSettings settings_;
};

}  // namespace

Ptr<TemplateMatching> createTemplateMatching(int srcType, int method, Size) {
    const int depth = CV_MAT_DEPTH(srcType);
    CV_CheckDepth(depth, depth == CV_8U || depth == CV_32F, "template matching takes bytes or floats");
    CV_Check(method, method >= TM_SQDIFF && method <= TM_CCOEFF_NORMED, "the method must be from TM_SQDIFF to TM_CCOEFF_NORMED");
    return makePtr<TemplateMatcher>(depth, method);
}

}  // namespace cv::cuda
