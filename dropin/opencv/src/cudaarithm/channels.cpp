#include <opencv2/cudaarithm/channels.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

constexpr int most_planes = 4;

// The planes may be the matrix that `from` describes, so the call must hold that already.
void split_into(Call& call, const Image& from, GpuMat* planes) {
    CV_CheckLE(from.channels(), most_planes, "split takes at most four channels");
    OxppImage described[most_planes];
    for (int c = 0; c < from.channels(); ++c) described[c] = *call.output(planes[c], from.size(), from.depth());
    call.finish(from.channels() == 1 ? oxppCopy(from, described, call.stream()) : oxppSplit(from, described, call.stream()));
}

class ByteLookUpTable : public LookUpTable {
public:
    explicit ByteLookUpTable(InputArray lut) {
        CV_CheckDepthEQ(lut.depth(), CV_8U, "a lookup table has bytes");
        if (lut.size() != Size(256, 1)) CV_Error(Error::StsBadSize, "a lookup table is one row of 256 entries");
        cuda::split(lut, tables_);
        for (const GpuMat& table : tables_) described_.push_back(*Image(table));
    }

    void transform(InputArray src, OutputArray dst, Stream& stream) override {
        Call call(stream);
        const Image from = call.input(src);
        const int count = int(tables_.size());
        CV_CheckDepthEQ(from.depth(), CV_8U, "a lookup table takes bytes");
        CV_Check(from.channels(), count == 1 || count == from.channels(), "the table must have one channel, or the image's");
        const Image to = call.output(dst, from.size(), from.type());
        const Image entries = count == 1 ? from.flat() : from, results = count == 1 ? to.flat() : to;
        const OxppFrame source = oxppFrameOf(entries), output = oxppFrameOf(results);
        call.finish(oxppPalette(&source, &output, described_.data(), count, 8, call.stream()));
    }

private:
    std::vector<GpuMat> tables_;
    std::vector<OxppImage> described_;
};

}  // namespace

void merge(const GpuMat* src, size_t n, OutputArray dst, Stream& stream) {
    if (!src || n < 1 || n > most_planes) CV_Error(Error::StsBadArg, "merge takes one to four planes");
    Call call(stream);
    OxppImage described[most_planes];
    const Size size = src[0].size();
    const int depth = src[0].depth();
    for (size_t c = 0; c < n; ++c) {
        if (src[c].type() != depth || src[c].size() != size)
            CV_Error(Error::StsBadArg, "the planes must have one channel each, and one size and depth");
        described[c] = *call.input(src[c]);
    }
    const Image to = call.output(dst, size, CV_MAKETYPE(depth, int(n)));
    call.finish(n == 1 ? oxppCopy(described, to, call.stream()) : oxppMerge(described, to, call.stream()));
}

void merge(const std::vector<GpuMat>& src, OutputArray dst, Stream& stream) {
    cuda::merge(src.data(), src.size(), dst, stream);
}

void split(InputArray src, GpuMat* dst, Stream& stream) {
    if (!dst) CV_Error(Error::StsNullPtr, "split has no planes to write");
    Call call(stream);
    split_into(call, call.input(src), dst);
}

void split(InputArray src, std::vector<GpuMat>& dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    dst.resize(from.channels());
    split_into(call, from, dst.data());
}

Ptr<LookUpTable> createLookUpTable(InputArray lut) { return makePtr<ByteLookUpTable>(lut); }

}  // namespace cv::cuda
