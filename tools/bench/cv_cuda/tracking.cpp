#include <opencv2/cudafeatures2d.hpp>
#include <opencv2/cudaimgproc.hpp>
#include <opencv2/cudaoptflow.hpp>
#include <opencv2/video/tracking.hpp>

#include "scene.hpp"

static void good_features(Scene& s, int most, double distance) {
    const Picture& src = s.input(CV_8UC1);
    Picture& corners = s.output();
    const auto detector = cuda::createGoodFeaturesToTrackDetector(CV_8UC1, most, 0.01, distance);
    s.compare([&] { detector->detect(src.gpu, corners.gpu, noArray(), s.stream); },
              [&] { goodFeaturesToTrack(src.cpu, corners.cpu, most, 0.01, distance); });
}

BENCH("tracking: goodFeatures 8UC1, 1000") { good_features(s, 1000, 0); }
BENCH("tracking: goodFeatures 8UC1, 150, 30 apart") { good_features(s, 150, 30); }
BENCH("tracking: goodFeatures 8UC1, all, 5 apart") { good_features(s, 0, 5); }

// It has room for all the corners that OpenCV lists.
static void fast(Scene& s, int threshold, bool suppresses) {
    const Picture& src = s.input(CV_8UC1);
    Picture& rows = s.output();
    std::vector<KeyPoint> keypoints;
    FAST(src.cpu, keypoints, threshold, suppresses);
    const auto detector = cuda::FastFeatureDetector::create(threshold, suppresses, FastFeatureDetector::TYPE_9_16, int(keypoints.size()));
    s.compare([&] { detector->detectAsync(src.gpu, rows.gpu, noArray(), s.stream); }, [&] { FAST(src.cpu, keypoints, threshold, suppresses); });
}

BENCH("tracking: FAST 8UC1, threshold 10") { fast(s, 10, true); }
BENCH("tracking: FAST 8UC1, threshold 50") { fast(s, 50, true); }
BENCH("tracking: FAST 8UC1, threshold 20, unsuppressed") { fast(s, 20, false); }

// The second frame is the first, turned and moved by a few pixels.
static void flow(Scene& s, int type, int count, Size window) {
    const Picture& before = s.input(type);
    Mat moved, grey, corners;
    warpAffine(before.cpu, moved, Matx23f(1, 0.005f, 3.3f, -0.005f, 1, -1.6f), s.size, INTER_LINEAR, BORDER_REFLECT);
    extractChannel(before.cpu, grey, 0);
    goodFeaturesToTrack(grey, corners, count, 0.001, 8);
    const Picture &after = s.input(moved), &points = s.input(corners.reshape(2, 1));
    Picture &places = s.output(), &status = s.output();
    const auto tracker = cuda::SparsePyrLKOpticalFlow::create(window);
    const std::function<void()> opencv = [&] { calcOpticalFlowPyrLK(before.cpu, after.cpu, points.cpu, places.cpu, status.cpu, noArray(), window); };
    s.compare([&] { tracker->calc(before.gpu, after.gpu, points.gpu, places.gpu, status.gpu, noArray(), s.stream); },
              CV_MAT_DEPTH(type) == CV_8U ? opencv : nullptr);
}

BENCH("tracking: PyrLK 8UC1, 150 points") { flow(s, CV_8UC1, 150, {21, 21}); }
BENCH("tracking: PyrLK 8UC1, 1000 points") { flow(s, CV_8UC1, 1000, {21, 21}); }
BENCH("tracking: PyrLK 8UC1, 1000 points, window 11") { flow(s, CV_8UC1, 1000, {11, 11}); }
BENCH("tracking: PyrLK 8UC1, 500 points, window 61") { flow(s, CV_8UC1, 500, {61, 61}); }
BENCH("tracking: PyrLK 8UC3, 500 points") { flow(s, CV_8UC3, 500, {21, 21}); }
BENCH("tracking: PyrLK 32FC1, 1000 points") { flow(s, CV_32FC1, 1000, {21, 21}); }
