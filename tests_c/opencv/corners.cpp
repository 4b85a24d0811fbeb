// Corner measures, and what the detector of good features does unlike OpenCV's CPU function.
#include <opencv2/cudaimgproc.hpp>

#include "testing.hpp"

TEST(measures_are_opencvs) {
    // IPP's Harris puts an even block elsewhere than OpenCV's own does.
    ipp::setUseIPP(false);
    int turn = 0;
    for (int type : {CV_8UC1, CV_32FC1, CV_16UC1})
        for (int block : {1, 2, 3, 5, 7, 12})
            for (int aperture : {-1, 0, 1, 3, 5, 7}) {
                const int borders[] = {BORDER_REFLECT_101, BORDER_REPLICATE, BORDER_REFLECT}, border = borders[++turn % 5 % 3];
                CASE("type %d, block %d, ksize %d, border %d", type, block, aperture, border);
                const Mat given = noise(odd_size, type);
                Mat source = given, wanted;
                if (type == CV_16UC1) given.convertTo(source, CV_32F);
                // Both measures cancel, so their errors follow the trace.
                Mat negated_square;
                cornerHarris(source, negated_square, block, aperture, 1, border);
                const double square = norm(negated_square, NORM_INF);
                GpuMat got;
                cuda::createHarrisCorner(type, block, aperture, 0.06, border)->compute(uploaded(given), got);
                cornerHarris(source, wanted, block, aperture, 0.06, border);
                EXPECT_NEAR(got, wanted, 1e-5 * square);
                cuda::createMinEigenValCorner(type, block, aperture, border)->compute(uploaded(given), got);
                cornerMinEigenVal(source, wanted, block, aperture, border);
                EXPECT_NEAR(got, wanted, 1e-5 * std::sqrt(square));
            }
}

TEST(a_measure_may_replace_its_source) {
    GpuMat image = uploaded(noise(odd_size, CV_32FC1)), apart;
    const auto measure = cuda::createMinEigenValCorner(CV_32FC1, 3, 3);
    measure->compute(image, apart);
    measure->compute(image, image);
    EXPECT_NEAR(image, apart, 0);
}

// cv::cuda keeps no more candidates than a twentieth of the pixels, and orders equals by chance.
TEST(all_equal_corners_are_listed_in_order) {
    Mat dots = Mat::zeros(199, 299, CV_8UC1);
    std::vector<Point2f> wanted, got;
    for (int y = dots.rows - 4; y > 0; y -= 4)
        for (int x = dots.cols - 4; x > 0; x -= 4) dots.at<uchar>(y, x) = 200, wanted.emplace_back(x, y);
    const auto detector = cuda::createGoodFeaturesToTrackDetector(CV_8UC1, 0);
    detector->detect(uploaded(dots), got);
    EXPECT(wanted.size() > dots.total() / 20 && got == wanted);

    detector->setMaxCorners(3);
    detector->setMinDistance(4.4);
    detector->detect(uploaded(dots), got);
    EXPECT(got == std::vector<Point2f>{wanted[0], wanted[2], wanted[4]});
}

TEST(quality_ignores_the_mask) {
    Mat dots = Mat::zeros(20, 30, CV_8UC1), mask = Mat::ones(20, 30, CV_8UC1);
    dots.at<uchar>(10, 5) = 200, dots.at<uchar>(10, 20) = 10, mask.colRange(0, 12) = 0;
    GpuMat corners(1, 5, CV_32FC2);
    cuda::createGoodFeaturesToTrackDetector(CV_8UC1)->detect(uploaded(dots), corners, uploaded(mask));
    EXPECT(corners.empty());
    cuda::createGoodFeaturesToTrackDetector(CV_8UC1, 1000, 0.001)->detect(uploaded(dots), corners, uploaded(mask));
    EXPECT_NEAR(corners, Mat(1, 1, CV_32FC2, Scalar(20, 10)), 0);
}

TEST(bad_arguments_throw) {
    GpuMat result;
    EXPECT_THROWS(cuda::createHarrisCorner(CV_8UC3, 3, 3, 0.04));
    EXPECT_THROWS(cuda::createHarrisCorner(CV_8UC1, 0, 3, 0.04));
    EXPECT_THROWS(cuda::createMinEigenValCorner(CV_8UC1, 3, 4));
    EXPECT_THROWS(cuda::createMinEigenValCorner(CV_8UC1, 3, 3, BORDER_WRAP));
    EXPECT_THROWS(cuda::createMinEigenValCorner(CV_8UC1, 3, 3)->compute(uploaded(noise(odd_size, CV_32FC1)), result));
    EXPECT_THROWS(cuda::createGoodFeaturesToTrackDetector(CV_8UC1, 10, 0));
    EXPECT_THROWS(cuda::createGoodFeaturesToTrackDetector(CV_8UC1, -1));
    const GpuMat image = uploaded(noise(odd_size, CV_8UC1));
    EXPECT_THROWS(cuda::createGoodFeaturesToTrackDetector(CV_8UC1)->detect(image, result, image.rowRange(0, 5)));
}
