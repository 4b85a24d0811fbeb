// Canny's detector, the Hough detectors and connectedComponents.
#include <map>
#include <opencv2/cudaimgproc.hpp>
#include <thread>

#include "testing.hpp"

const float degree = float(CV_PI / 180);

// Blobs with soft edges. The margin is flat, so that OpenCV's CPU function finds no edges in the frame either.
static Mat blobs(Size size) {
    Mat smooth;
    GaussianBlur(noise(size, CV_8UC1), smooth, {}, 1.5);
    smooth.convertTo(smooth, CV_8U, 4, -384);
    copyMakeBorder(smooth, smooth, 5, 5, 5, 5, BORDER_CONSTANT, 128);
    return smooth;
}

template <class Detector>
static Mat detected(const Ptr<Detector>& detector, const GpuMat& image) {
    GpuMat found(2, 2, CV_8UC1);
    detector->detect(image, found);
    return Mat(found);
}

static GpuMat on_device(const Mat& image) { return GpuMat(image); }

TEST(canny_is_opencvs) {
    const Mat image = blobs({277, 131});
    for (int aperture : {3, 5, 7, 1, -1})
        for (bool is_l2 : {false, true}) {
            CASE("aperture %d, L2 %d", aperture, is_l2);
            const double gain = aperture == 7 ? 160 : aperture == 5 ? 12 : aperture == -1 ? 4 : aperture == 1 ? 0.25 : 1;
            const auto detector = cuda::createCannyEdgeDetector(240 * gain, 80 * gain, aperture, is_l2);
            const Mat edges = detected(detector, on_device(image));
            Mat dx, dy, wanted;
            Sobel(image, dx, CV_32F, 1, 0, aperture);
            Sobel(image, dy, CV_32F, 0, 1, aperture);
            GpuMat of_gradients;
            detector->detect(uploaded(Mat_<int>(dx)), uploaded(Mat_<int>(dy)), of_gradients);
            EXPECT_NEAR(of_gradients, edges, 0);
            // On the CPU, the widest operator loses four bits.
            const double scale = aperture == 7 ? 1 / 16. : 1;
            Canny(Mat_<short>(dx * scale), Mat_<short>(dy * scale), wanted, 80 * gain * scale, 240 * gain * scale, is_l2);
            EXPECT(countNonZero(wanted) > 1000);
            EXPECT(countNonZero(wanted > edges) <= (aperture == 7 ? 30 : 0));
            // There, two equal neighbours along a diagonal are both dropped. Small gradients tie most often.
            EXPECT(countNonZero(edges > wanted) * (aperture == 1 ? 20 : 50) < countNonZero(wanted));
        }
}

TEST(canny_leaves_the_frame_and_reads_around_a_roi) {
    const Mat image = blobs({150, 90});
    const Rect roi(9, 8, 125, 61), inner(1, 1, 123, 59);
    const auto detector = cuda::createCannyEdgeDetector(100, 100);
    Mat wanted = Mat::zeros(roi.size(), CV_8UC1);
    detected(detector, on_device(image))(roi)(inner).copyTo(wanted(inner));
    GpuMat part = on_device(image)(roi);
    EXPECT_NEAR(detected(detector, part), wanted, 0);
    detector->detect(part, part);
    EXPECT_NEAR(part, wanted, 0);
    detector->setAppertureSize(5);
    EXPECT_NEAR(detected(detector, uploaded(image(roi))), detected(detector, on_device(image(roi))), 0);
    for (Size size : {Size(1, 1), Size(2, 70), Size(70, 2)})
        EXPECT_NEAR(detected(detector, uploaded(noise(size, CV_8UC1))), Mat::zeros(size, CV_8UC1), 0);
}

TEST(canny_takes_an_image_in_a_flat_buffer) {
    const Mat image = noise({37, 24}, CV_8UC1);
    const auto detector = cuda::createCannyEdgeDetector(50, 150);
    const int area = int(image.total());
    const GpuMat buffer(1, 2 * area + 20, CV_8UC1, Scalar());
    for (int first : {0, area + 20}) {
        GpuMat part = buffer.colRange(first, first + area).reshape(1, image.rows);
        part.upload(image);
        EXPECT_NEAR(detected(detector, part), detected(detector, on_device(image)), 0);
    }
}

// cv::cuda's squares of these gradients wrap round, and its coordinates have 15 bits.
TEST(canny_takes_steep_steps_and_wide_images) {
    Mat image = Mat::zeros(12, 33000, CV_8UC1), wanted = image.clone();
    image.rowRange(6, 12) = 255;
    wanted(Rect(1, 5, 32998, 1)) = 255;
    EXPECT_NEAR(detected(cuda::createCannyEdgeDetector(1e5, 1.6e5, 7, true), on_device(image)), wanted, 0);
}

TEST(threads_share_a_detector) {
    const GpuMat images[] = {on_device(blobs({300, 200})), on_device(blobs({200, 300}))};
    const auto detector = cuda::createCannyEdgeDetector(80, 240);
    GpuMat edges[2];
    const auto work = [&](int i) {
        cuda::Stream stream;
        for (int turn = 0; turn < 20; ++turn) detector->detect(images[i], edges[i], stream);
        stream.waitForCompletion();
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    for (int i : {0, 1}) EXPECT_NEAR(edges[i], detected(detector, images[i]), 0);
}

TEST(lines_come_with_their_votes_and_the_strongest_first) {
    Mat image = Mat::zeros(200, 300, CV_8UC1);
    image.col(40) = 1;
    image.row(150) = 255;
    line(image, {100, 0}, {219, 119}, 9);
    const auto detector = cuda::createHoughLinesDetector(1, degree, 120);
    std::vector<Vec2f> lines;
    std::vector<int> votes;
    const auto find = [&] {
        GpuMat found;
        detector->detect(uploaded(image), found);
        detector->downloadResults(found, lines, votes);
    };
    find();
    std::vector<Vec2f> wanted;
    HoughLines(image, wanted, 1, CV_PI / 180, 120);
    EXPECT_NEAR(Mat(lines), Mat(wanted), 1e-5);
    // The diagonal's line also meets two pixels of the row.
    EXPECT(votes == (std::vector<int>{300, 200, 122}));
    detector->setMaxLines(2);
    // With this step, cv::cuda's distances are all too small by 1.
    detector->setRho(2);
    find();
    EXPECT(lines == (std::vector<Vec2f>{{150, 90 * degree}, {40, 0}}));
    detector->setThreshold(1000);
    find();
    EXPECT(lines.empty() && votes.empty());
}

TEST(segments_end_at_their_gaps) {
    Mat image = Mat::zeros(200, 300, CV_8UC1);
    for (Range columns : {Range(10, 90), Range(94, 130), Range(135, 200), Range(220, 260)}) image.row(150).colRange(columns) = 255;
    line(image, {250, 10}, {250, 120}, 1);
    line(image, {20, 20}, {99, 99}, 1);
    const auto detector = cuda::createHoughSegmentDetector(1, degree, 60, 4, 100, 75);
    const std::vector<Vec4i> wanted{{10, 150, 129, 150}, {135, 150, 199, 150}, {250, 10, 250, 120}, {20, 20, 99, 99}};
    EXPECT_NEAR(detected(detector, uploaded(image)), Mat(wanted).reshape(4, 1), 0);
    detector->setMaxLines(1);
    EXPECT_NEAR(detected(detector, uploaded(image)), Mat(wanted).reshape(4, 1).col(0), 0);
    detector->setMinLineLength(120);
    EXPECT(detected(detector, uploaded(image)).empty());
}

// A short segment has as many votes at the next angles, and cv::cuda then drops them all.
TEST(a_tie_loses_no_segment) {
    Mat image = Mat::zeros(60, 60, CV_8UC1);
    image.row(30).colRange(0, 16) = 255;
    const Mat found = detected(cuda::createHoughSegmentDetector(1, degree, 15, 0), uploaded(image));
    EXPECT_NEAR(found, Mat(1, 1, CV_32SC4, Scalar(0, 30, 15, 30)), 0);
}

TEST(circles_are_found_and_spaced_in_pixels) {
    Mat image = Mat::zeros(160, 277, CV_8UC1);
    const std::vector<Vec3f> drawn{{71, 81, 50}, {171, 61, 32}, {231, 121, 18}};
    for (const Vec3f& shape : drawn) circle(image, Point2f(shape[0], shape[1]), int(shape[2]), 200, FILLED, LINE_AA);
    GaussianBlur(image, image, {}, 1.5);
    for (float step : {1.5f, 2.f}) {
        CASE("dp %g", step);
        // The centres are 85 apart or more. cv::cuda measures that in cells, and would drop one.
        const auto detector = cuda::createHoughCirclesDetector(step, 80, 100, 45, 10, 60);
        const Mat_<Vec3f> found = detected(detector, uploaded(image));
        const auto is_near = [](Vec3f a, Vec3f b) { return norm(a - b, NORM_INF) <= 2.5; };
        for (const Vec3f& shape : drawn) EXPECT(std::any_of(found.begin(), found.end(), [&](Vec3f one) { return is_near(one, shape); }));
        for (const Vec3f& one : found) EXPECT(std::any_of(drawn.begin(), drawn.end(), [&](Vec3f shape) { return is_near(one, shape); }));
        detector->setMaxCircles(1);
        EXPECT_NEAR(detected(detector, uploaded(image)), Mat(1, 1, CV_32FC3, Scalar(71, 81, 50)), 2.5);
        EXPECT(detected(detector, uploaded(Mat::zeros(9, 9, CV_8UC1))).empty());
    }
}

TEST(components_are_opencvs) {
    for (Size size : {Size(277, 145), Size(1, 1), Size(1, 99), Size(99, 1)})
        for (int connectivity : {8, 4}) {
            CASE("width %d, connectivity %d", size.width, connectivity);
            const Mat image = noise(size, connectivity == 8 ? CV_8UC1 : CV_8SC1, connectivity == 8 ? -2 : -1, 3);
            Mat_<int> wanted;
            connectedComponents(image != 0, wanted, connectivity);
            std::map<int, int> firsts{{0, 0}};
            int index = 0;
            for (int& label : wanted) label = firsts.emplace(label, ++index).first->second;
            GpuMat labels = uploaded(noise(size, CV_32SC1));
            cuda::connectedComponents(uploaded(image), labels, connectivity);
            EXPECT_NEAR(labels, wanted, 0);
        }
}

template <class Detector>
static Ptr<Detector> restored(const Ptr<Detector>& from, const Ptr<Detector>& to) {
    FileStorage storage(".yml", FileStorage::WRITE | FileStorage::MEMORY);
    from->write(storage);
    const FileStorage saved(storage.releaseAndGetString(), FileStorage::READ | FileStorage::MEMORY);
    to->read(saved.root());
    return to;
}

TEST(settings_are_saved_and_restored) {
    const auto canny = restored(cuda::createCannyEdgeDetector(1.5, 2, 5, true), cuda::createCannyEdgeDetector(0, 0));
    EXPECT(canny->getLowThreshold() == 1.5 && canny->getHighThreshold() == 2 && canny->getAppertureSize() == 5 && canny->getL2Gradient());
    const auto lines = restored(cuda::createHoughLinesDetector(1, 2, 3, true, 4), cuda::createHoughLinesDetector(0, 0, 0));
    EXPECT(lines->getRho() == 1 && lines->getTheta() == 2 && lines->getThreshold() == 3 && lines->getDoSort() && lines->getMaxLines() == 4);
    const auto parts = restored(cuda::createHoughSegmentDetector(1, 2, 3, 4, 5, 6), cuda::createHoughSegmentDetector(0, 0, 0, 0));
    EXPECT(parts->getRho() == 1 && parts->getTheta() == 2 && parts->getMinLineLength() == 3);
    EXPECT(parts->getMaxLineGap() == 4 && parts->getMaxLines() == 5 && parts->getThreshold() == 6);
    const auto rings = restored(cuda::createHoughCirclesDetector(1, 2, 3, 4, 5, 6, 7), cuda::createHoughCirclesDetector(0, 0, 0, 0, 0, 0));
    EXPECT(rings->getDp() == 1 && rings->getMinDist() == 2 && rings->getCannyThreshold() == 3 && rings->getVotesThreshold() == 4);
    EXPECT(rings->getMinRadius() == 5 && rings->getMaxRadius() == 6 && rings->getMaxCircles() == 7);
}

TEST(bad_input_throws) {
    const GpuMat grey = uploaded(noise(odd_size, CV_8UC1)), colour = uploaded(noise(odd_size, CV_8UC3));
    GpuMat out;
    EXPECT_THROWS(cuda::createCannyEdgeDetector(1, 2)->detect(colour, out));
    EXPECT_THROWS(cuda::createCannyEdgeDetector(1, 2)->detect(GpuMat(), out));
    EXPECT_THROWS(cuda::createCannyEdgeDetector(1, 2)->detect(grey, grey, out));
    EXPECT_THROWS(cuda::createCannyEdgeDetector(1, 2, 4)->detect(grey, out));
    EXPECT_THROWS(cuda::createHoughLinesDetector(0, degree, 9)->detect(grey, out));
    EXPECT_THROWS(cuda::createHoughLinesDetector(1, degree, 9, false, 0)->detect(grey, out));
    EXPECT_THROWS(cuda::createHoughSegmentDetector(1, degree, 9, 1)->detect(colour, out));
    EXPECT_THROWS(cuda::createHoughCirclesDetector(0, 9, 100, 9, 1, 9)->detect(grey, out));
    EXPECT_THROWS(cuda::createHoughCirclesDetector(1, 9, 100, 9, 9, 9)->detect(grey, out));
    EXPECT_THROWS(cuda::connectedComponents(colour, out));
    EXPECT_THROWS(cuda::connectedComponents(grey, out, 6));
    EXPECT_THROWS(cuda::connectedComponents(grey, out, 8, CV_16U));
}
