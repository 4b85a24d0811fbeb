#include "draws.hpp"

#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <set>
#include <stdexcept>

#include "entrant.hpp"

namespace bench {
namespace {

constexpr int TURNS = 3, ROWS_SHOWN = 15;

struct Draw {
    Case what;
    Size size;
    int shift;
    // oxpp's microseconds. The peer's are the fastest one's, or infinite.
    double time = 0, copy_time = 0, peer_time = INFINITY;
};

Draw draw(const std::vector<Case> &cases, std::mt19937 &random) {
    // The standard's distributions differ between C++ libraries, and a seed must not.
    const auto between = [&](double low, double high) { return low * std::pow(high / low, random() / 4294967296.); };
    const auto even = [](double side) { return int(side / 2) * 2; };
    Case what = cases[random() % cases.size()];
    using enum Operation;
    if (what.operation == Resize || what.operation == ResizeAsOpenCv || what.operation == ResizeAntialiased)
        what.ratio = between(0.1, what.filter == Filter::Area ? 1 : 2);
    else if (what.set == Set::Windows && what.ratio == 1 && what.side > 3)
        what.side = even(between(3, what.side)) + 1;
    const double width = between(224, 3840);
    return {what, {even(width), even(width * between(0.5, 1))}, random() % 2 ? 0 : int(random() % 32) + 1};
}

void time(Draw &drawn, const std::vector<Library> &libraries, const Image &photograph) {
    const auto &[what, size, shift] = std::tie(drawn.what, drawn.size, drawn.shift);
    const auto source = [&](int start) { return tiled(photograph, what.source_size(size), what.source, shift, start); };
    const Job job{what, size, source(0), source(37), Image(what.result_size(size), what.result, shift)};
    const auto bytes = [](const Image &image) { return std::size_t(image.width) * image.height * image.format.pixel_bytes(); };
    std::vector<char> from((bytes(job.src) + bytes(job.dst)) / 2, 1), to = from;

    std::list<Entrant> entrants(1);
    entrants.back().calls = {[&] { std::memcpy(to.data(), from.data(), to.size()); }};
    for (const Library &library : libraries) {
        if (library.set_threads) library.set_threads(1);
        if (Call call = library.prepare(job)) entrants.emplace_back().calls = {call};
        if (entrants.size() < 2) throw std::runtime_error("oxpp lacks " + what.name);
    }
    take_turns(entrants, CLOCK_THREAD_CPUTIME_ID, TURNS, 0);
    auto entrant = entrants.begin();
    drawn.copy_time = entrant++->median();
    drawn.time = entrant++->median();
    for (; entrant != entrants.end(); ++entrant) drawn.peer_time = std::min(drawn.peer_time, entrant->median());
}

// The mean of a time over oxpp's, and each operation's lowest.
void report(std::vector<Draw> draws, const char *other, double Draw::*others_time) {
    const auto ratio = [&](const Draw &drawn) { return drawn.*others_time / drawn.time; };
    std::erase_if(draws, [&](const Draw &drawn) { return std::isinf(ratio(drawn)); });
    if (draws.empty()) return;
    std::ranges::sort(draws, {}, ratio);
    double logs = 0;
    for (const Draw &drawn : draws) logs += std::log(ratio(drawn));
    std::printf("# %.2fx %s over %zu draws\nratio\toxpp_us\tsize\tshift\tside\tscale\tcase\n", std::exp(logs / draws.size()),
                other, draws.size());
    std::set<Operation> shown;
    for (const Draw &drawn : draws)
        if (shown.size() < ROWS_SHOWN && shown.insert(drawn.what.operation).second)
            std::printf("%.3g\t%.4g\t%dx%d\t%d\t%d\t%.2f\t%s\n", ratio(drawn), drawn.time, drawn.size.width, drawn.size.height,
                        drawn.shift, drawn.what.side, drawn.what.ratio, drawn.what.name.c_str());
}

}  // namespace

void time_draws(const std::vector<Case> &cases, const std::vector<Library> &libraries, const Image &photograph, int count,
                unsigned seed) {
    if (cases.empty()) throw std::runtime_error("no case matches");
    std::mt19937 random(seed);
    std::vector<Draw> draws;
    while (count--) time(draws.emplace_back(draw(cases, random)), libraries, photograph);
    report(draws, "a copy", &Draw::copy_time);
    report(draws, "the faster of OpenCV and IPP", &Draw::peer_time);
}

}  // namespace bench
