// Good features to track, FAST and sparse flow, beside OpenCV's features2d and video modules.
#include <opencv2/cudafeatures2d.hpp>
#include <opencv2/cudaimgproc.hpp>
#include <opencv2/cudaoptflow.hpp>
#include <opencv2/cudawarping.hpp>
#include <opencv2/video/tracking.hpp>
#include <set>

#include "testing.hpp"

using Points = std::vector<Point2f>;

// Blobs of several sizes, so that every level of a pyramid has something to follow.
static Mat texture(Size size, int channels = 1) {
    Mat sum = Mat::zeros(size, CV_32FC(channels)), layer;
    for (int scale : {3, 8, 24}) {
        resize(noise(size / scale + Size(2, 2), sum.type()), layer, size, 0, 0, INTER_CUBIC);
        sum += layer / 3;
    }
    sum.convertTo(sum, CV_8U);
    return sum;
}

static Mat moved(const Mat& image, Point2f shift) {
    Mat result;
    warpAffine(image, result, Matx23f(1, 0, shift.x, 0, 1, shift.y), image.size(), INTER_LINEAR, BORDER_REPLICATE);
    return result;
}

static Mat row_of(const Points& points) { return Mat(points, true).reshape(2, 1); }

TEST(good_features_are_opencvs) {
    const Mat bytes = texture({211, 143});
    Mat mask = noise(bytes.size(), CV_8UC1, 0, 3), response;
    for (int depth : {CV_8U, CV_32F})
        for (bool harris : {false, true})
            for (auto [most, distance] : {std::pair{200, 0.0}, {0, 2.5}, {40, 17.0}}) {
                CASE("depth %d, Harris %d, %d corners, %g apart", depth, harris, most, distance);
                Mat image;
                bytes.convertTo(image, depth);
                // Only OpenCV's CPU function takes the greatest response under the mask.
                harris ? cornerHarris(image, response, 3, 3, 0.04) : cornerMinEigenVal(image, response, 3);
                Point best;
                minMaxLoc(response, nullptr, nullptr, nullptr, &best);
                mask.at<uchar>(best) = 1;
                Points wanted;
                goodFeaturesToTrack(image, wanted, most, 0.05, distance, mask, 3, harris);
                GpuMat got;
                cuda::createGoodFeaturesToTrackDetector(image.type(), most, 0.05, distance, 3, harris)->detect(uploaded(image), got, uploaded(mask));
                // Rounding may swap two that are almost as strong.
                const auto as_set = [](const Points& points) {
                    std::set<std::pair<float, float>> set;
                    for (Point2f point : points) set.emplace(point.x, point.y);
                    return set;
                };
                EXPECT(wanted.size() > 20 && got.rows == 1 && as_set(Mat(got)) == as_set(wanted));
                EXPECT_NEAR(got.colRange(0, 10), row_of(wanted).colRange(0, 10), 0);
            }
}

using Found = std::set<std::tuple<float, float, float>>;

static Found found_in(const std::vector<KeyPoint>& keypoints) {
    Found found;
    for (const KeyPoint& keypoint : keypoints) {
        EXPECT(keypoint.size == 7 && keypoint.angle == -1);
        found.emplace(keypoint.response, keypoint.pt.y, keypoint.pt.x);
    }
    EXPECT(found.size() == keypoints.size());
    return found;
}

TEST(fast_finds_opencvs_corners) {
    for (const Mat& image : {texture(odd_size), noise(odd_size, CV_8UC1), noise({7, 7}, CV_8UC1), noise({3, 40}, CV_8UC1)})
        for (int threshold : {0, 10, 40, 255})
            for (bool suppresses : {false, true}) {
                CASE("width %d, threshold %d, suppression %d", image.cols, threshold, suppresses);
                std::vector<KeyPoint> wanted, got(1), converted(1);
                if (threshold < 255) FAST(image, wanted, threshold, suppresses);
                const auto fast = cuda::FastFeatureDetector::create(threshold, suppresses, FastFeatureDetector::TYPE_9_16, 20000);
                fast->detect(uploaded(image), got);
                EXPECT(found_in(got) == found_in(wanted));
                GpuMat rows(2, 3, CV_32FC1);
                cuda::Stream stream;
                fast->detectAsync(uploaded(image), rows, noArray(), stream);
                stream.waitForCompletion();
                fast->convert(rows, converted);
                EXPECT(rows.cols == int(wanted.size()) && found_in(converted) == found_in(wanted));
            }
}

// cv::cuda keeps whichever it happens to find first, and does so before it suppresses.
TEST(fast_keeps_the_strongest) {
    const Mat image = noise(odd_size, CV_8UC1);
    std::vector<KeyPoint> all, got;
    FAST(image, all, 10);
    const auto fast = cuda::FastFeatureDetector::create();
    fast->setMaxNumPoints(100);
    fast->detect(uploaded(image), got);
    const Found sorted = found_in(all);
    EXPECT(all.size() > 200 && fast->getMaxNumPoints() == 100 && found_in(got) == Found(std::prev(sorted.end(), 100), sorted.end()));
}

TEST(fast_ignores_masked_neighbours) {
    Mat image = Mat::zeros(9, 12, CV_8UC1), mask = Mat::ones(9, 12, CV_8UC1);
    image.at<uchar>(4, 5) = 100, image.at<uchar>(4, 6) = 50, mask.at<uchar>(4, 5) = 0;
    std::vector<KeyPoint> got;
    const auto fast = cuda::FastFeatureDetector::create();
    fast->detect(uploaded(image), got, uploaded(mask));
    EXPECT(found_in(got) == Found{{49, 4, 6}});

    GpuMat rows, descriptors;
    EXPECT_THROWS(fast->detect(uploaded(noise(odd_size, CV_8UC3)), got));
    EXPECT_THROWS(fast->detectAsync(GpuMat(7, 40000, CV_8UC1), rows));
    EXPECT_THROWS(fast->computeAsync(uploaded(image), rows, descriptors));
    EXPECT_THROWS(cuda::FastFeatureDetector::create(10, true, FastFeatureDetector::TYPE_5_8));
}

static const Size frame_size{231, 170};
static const Point2f shift{6.25f, -4.5f};

static Points inner_points() {
    Points points;
    for (int i = 0; i < 30; ++i) points.emplace_back(50 + 4.3f * i, 50 + 0.7f * (i * 37 % 100));
    return points;
}

TEST(flow_follows_a_shift) {
    const Mat points = row_of(inner_points()), wanted = points + Scalar(shift.x, shift.y);
    for (int depth : {CV_8U, CV_16U, CV_32S, CV_32F})
        for (int channels : {1, 3, 4})
            for (Size window : {Size(21, 21), Size(14, 35)}) {
                CASE("depth %d, %d channels, window of %d", depth, channels, window.width);
                Mat before;
                texture(frame_size, channels).convertTo(before, CV_32F, depth == CV_32S ? 4e6 : depth == CV_16U ? 250 : 1);
                Mat after = moved(before, shift);
                before.convertTo(before, depth), after.convertTo(after, depth);
                GpuMat places, status;
                cuda::SparsePyrLKOpticalFlow::create(window)->calc(uploaded(before), uploaded(after), uploaded(points), places, status);
                EXPECT_NEAR(places, wanted, 0.1);
                EXPECT_NEAR(status, Mat::ones(points.size(), CV_8UC1), 0);
            }
}

TEST(flow_is_opencvs) {
    const Mat before = texture(frame_size), after = moved(before, shift) + noise(frame_size, CV_8UC1, 0, 4);
    Points wanted;
    Mat wanted_status, wanted_errors;
    calcOpticalFlowPyrLK(before, after, inner_points(), wanted, wanted_status, wanted_errors);
    const GpuMat points = uploaded(row_of(inner_points()));
    GpuMat places, status, errors, others;
    const auto flow = cuda::SparsePyrLKOpticalFlow::create();
    flow->calc(uploaded(before), uploaded(after), points, places, status, errors);
    EXPECT_NEAR(places, row_of(wanted), 0.02);
    EXPECT_NEAR(status, wanted_status.reshape(1, 1), 0);
    EXPECT_NEAR(errors, wanted_errors.reshape(1, 1), 0.05);

    std::vector<GpuMat> pyramids[] = {{uploaded(before)}, {uploaded(after)}};
    flow->calc(pyramids[0], pyramids[1], points, others, status);
    EXPECT_NEAR(others, places, 0);
    for (auto& pyramid : pyramids) {
        pyramid.resize(4);
        for (int level = 1; level < 4; ++level) cuda::pyrDown(pyramid[level - 1], pyramid[level]);
    }
    others = points.clone();
    flow->calc(pyramids[0], pyramids[1], others, others, status);
    EXPECT_NEAR(others, places, 0);
}

TEST(flow_starts_from_guesses) {
    const Mat before = texture(frame_size), after = moved(before, {25, 0}), points = row_of(inner_points());
    GpuMat places = uploaded(points + Scalar(24, 1)), status;
    const auto flow = cuda::SparsePyrLKOpticalFlow::create({21, 21}, 0, 30, true);
    flow->calc(uploaded(before), uploaded(after), uploaded(points), places, status);
    EXPECT_NEAR(places, points + Scalar(25, 0), 0.02);

    // In cv::cuda, each level without texture halves the guess.
    flow->setMaxLevel(40);
    flow->setNumIters(0);
    flow->calc(uploaded(before), uploaded(after), uploaded(points), places, status);
    EXPECT_NEAR(places, points + Scalar(25, 0), 0.02);
    EXPECT_THROWS(flow->calc(uploaded(before), uploaded(after), uploaded(points.colRange(0, 3)), places, status));
}

TEST(flow_loses_points) {
    Mat image = texture(frame_size);
    image.colRange(0, 100) = 7;
    const Mat points = row_of({{40, 80}, {-1, 80}, {150, 170}, {NAN, 5}, {150, 80}});
    GpuMat places, status, errors;
    // cv::cuda's windows end at 80.
    const auto flow = cuda::SparsePyrLKOpticalFlow::create({91, 91});
    flow->calc(uploaded(image), uploaded(image), uploaded(points), places, status, errors);
    EXPECT_NEAR(status, Mat(Matx<uchar, 1, 5>(0, 0, 0, 0, 1)), 0);
    EXPECT_NEAR(places, points, 0);
    EXPECT_NEAR(errors, Mat::zeros(1, 5, CV_32FC1), 0);

    EXPECT_THROWS(flow->calc(uploaded(image), uploaded(image.rowRange(0, 9)), uploaded(points), places, status));
    EXPECT_THROWS(flow->calc(uploaded(image), uploaded(image), uploaded(points.t()), places, status));
    flow->calc(uploaded(image), uploaded(image), GpuMat(), places, status, errors);
    EXPECT(places.empty() && status.empty() && errors.empty());
}
