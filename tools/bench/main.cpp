// Times oxpp's CPU back end beside its peers. README.md has the method.

#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <map>
#include <regex>
#include <sstream>

#include "draws.hpp"
#include "entrant.hpp"

namespace bench {
namespace {

const char USAGE[] = R"(usage: bench PHOTOGRAPH.ppm LIBOXPP [OTHER_BUILD...] [OPTION...]
  --only REGEX       the cases whose SET:NAME it matches; the sets are peers, workloads and windows
  --sizes WxH,...    even sizes of the source (224x224,640x480,1920x1080,3840x2160)
  --shift PIXELS     pad the rows, and start each image so far into them
  --threads N,...    let oxpp and OpenCV use so many threads (1)
  --callers N        make each call from so many threads at once, on images of their own
  --pause MICROS     wait so long before each call, which lets a library's threads fall asleep
  --turns N          the turns whose median is taken (7)
  --draws N          time so many drawn cases, sizes and arguments, on one thread beside a copy
  --seed N           of those draws (1)
  --alone            time no peers
)";
const char *const SET_NAMES[] = {"peers", "workloads", "windows"};

struct Options {
    std::string photograph;
    std::vector<Library> builds;
    std::regex only{""};
    std::vector<Size> sizes{{224, 224}, {640, 480}, {1920, 1080}, {3840, 2160}};
    std::vector<int> threads{1};
    int shift = 0, callers = 1, turns = 7, pause = 0, draws = 0, seed = 1;
    bool alone = false;
};

std::vector<int> numbers(std::string list) {
    std::ranges::replace_if(list, [](char c) { return c == ',' || c == 'x'; }, ' ');
    std::istringstream words(list);
    std::vector<int> values(std::istream_iterator<int>(words), {});
    if (values.empty() || !words.eof() || std::ranges::min(values) < 1) throw std::runtime_error(USAGE);
    return values;
}

std::vector<Size> sizes(const std::string &list) {
    auto sides = numbers(list);
    if (sides.size() % 2 || std::ranges::any_of(sides, [](int side) { return side % 2; }))
        throw std::runtime_error(USAGE);
    std::vector<Size> result;
    for (std::size_t i = 0; i < sides.size(); i += 2) result.push_back({sides[i], sides[i + 1]});
    return result;
}

Options parse(int count, char **arguments) {
    const option known[] = {{"only", 1, 0, 'o'},    {"sizes", 1, 0, 's'}, {"shift", 1, 0, 'h'}, {"threads", 1, 0, 't'},
                            {"callers", 1, 0, 'c'}, {"turns", 1, 0, 'n'}, {"alone", 0, 0, 'a'}, {"pause", 1, 0, 'p'},
                            {"draws", 1, 0, 'd'},   {"seed", 1, 0, 'e'},  {}};
    Options options;
    for (int letter; (letter = getopt_long(count, arguments, "", known, nullptr)) != -1;) switch (letter) {
        case 'o': options.only = std::regex(optarg); break;
        case 's': options.sizes = sizes(optarg); break;
        case 'h': options.shift = numbers(optarg)[0]; break;
        case 't': options.threads = numbers(optarg); break;
        case 'c': options.callers = numbers(optarg)[0]; break;
        case 'n': options.turns = numbers(optarg)[0]; break;
        case 'p': options.pause = numbers(optarg)[0]; break;
        case 'd': options.draws = numbers(optarg)[0]; break;
        case 'e': options.seed = numbers(optarg)[0]; break;
        case 'a': options.alone = true; break;
        default: throw std::runtime_error(USAGE);
        }
    if (count < optind + 2) throw std::runtime_error(USAGE);
    options.photograph = arguments[optind];
    for (int i = optind + 1; i < count; i++)
        options.builds.push_back(load_oxpp(i == optind + 1 ? "oxpp" : arguments[i], arguments[i]));
    return options;
}

bool is_chosen(const Case &what, const Options &options) {
    return std::regex_search(SET_NAMES[int(what.set)] + (":" + what.name), options.only);
}

// A peer's times over oxpp's.
struct Ratios {
    double logs = 0, lowest = INFINITY;
    int count = 0;

    void add(double ratio) { logs += std::log(ratio), lowest = std::min(lowest, ratio), count++; }
};
using Summary = std::map<std::string, Ratios>;

class Run {
public:
    Run(const Options &options, const Image &photograph, Size size)
        : options(options), photograph(photograph), size(size) {}

    void time_set(Set set, int threads) {
        std::vector<Library> libraries = options.builds;
        if (!options.alone)
            std::ranges::copy(set == Set::Peers ? special_peers : general_peers, back_inserter(libraries));
        for (auto &library : libraries)
            if (library.set_threads) library.set_threads(threads);
        const std::string name = SET_NAMES[int(set)];
        const std::string where = name + "\t" + std::to_string(size.width) + "x" + std::to_string(size.height) + "\t" +
                                  std::to_string(threads);
        // One thread's own clock leaves out the time that other programs take from it.
        const clockid_t clock = threads * options.callers == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
        Summary summary;
        for (const Case &what : all_cases()) {
            if (what.set != set || !is_chosen(what, options)) continue;
            auto entrants = enter(what, libraries);
            if (entrants.empty()) continue;
            take_turns(entrants, clock, options.turns, options.pause);
            std::printf("%s\t%s", where.c_str(), what.name.c_str());
            report(entrants, set, summary);
        }
        for (auto &[peer, ratios] : summary)
            std::printf("# %s\t%.2fx %s over %d cases, lowest %.2fx\n", where.c_str(),
                        std::exp(ratios.logs / ratios.count), peer.c_str(), ratios.count, ratios.lowest);
    }

private:
    const Image &source(const Case &what, int start) {
        Size extent = what.source_size(size);
        auto key = std::tuple(what.source.type, what.source.channels, extent.height, start);
        if (!sources.contains(key)) sources.emplace(key, tiled(photograph, extent, what.source, options.shift, start));
        return sources.at(key);
    }

    // oxpp comes first. If it lacks the case, there is none.
    std::list<Entrant> enter(const Case &what, const std::vector<Library> &libraries) {
        std::list<Entrant> entrants;
        for (auto &library : libraries) {
            Entrant &entrant = entrants.emplace_back();
            entrant.name = library.name;
            for (int caller = 0; caller < options.callers; caller++) {
                Image result(what.result_size(size), what.result, options.shift);
                entrant.jobs.push_back({what, size, source(what, 2 * caller), source(what, 2 * caller + 37), result});
                entrant.calls.push_back(library.prepare(entrant.jobs.back()));
            }
            if (!entrant.calls[0]) entrants.pop_back();
            if (entrants.empty()) break;
        }
        return entrants;
    }

    void report(std::list<Entrant> &entrants, Set set, Summary &summary) const {
        const double ours = entrants.front().median();
        const Image &result = entrants.front().jobs.front().dst;
        double best = INFINITY, best_alike = INFINITY;
        std::printf("\t%.4g", ours);
        for (auto entrant = std::next(entrants.begin()); entrant != entrants.end(); ++entrant) {
            const double ratio = entrant->median() / ours;
            const Image &theirs = entrant->jobs.front().dst;
            const bool alike = identical(result, theirs);
            std::printf("\t%s: %.2fx ", entrant->name.c_str(), ratio);
            alike ? std::printf("(same)") : std::printf("(off by %.2g)", mean_difference(result, theirs));
            bool build = std::ranges::count(options.builds, entrant->name, &Library::name);
            if (build || set != Set::Peers) {
                summary[entrant->name].add(ratio);
                continue;
            }
            best = std::min(best, ratio);
            if (alike) best_alike = std::min(best_alike, ratio);
        }
        if (best < INFINITY) summary["the best peer"].add(best);
        if (best_alike < INFINITY) summary["the best peer with the same results"].add(best_alike);
        std::printf("\n");
        std::fflush(stdout);
    }

    const Options &options;
    const Image &photograph;
    Size size;
    std::map<std::tuple<Type, int, int, int>, Image> sources;
};

}  // namespace
}  // namespace bench

int main(int count, char **arguments) try {
    using namespace bench;
    const Options options = parse(count, arguments);
    const Image photograph = read_ppm(options.photograph);
    if (options.draws) {
        auto cases = all_cases();
        std::erase_if(cases, [&](const Case &what) { return !is_chosen(what, options); });
        std::vector libraries{options.builds[0]};
        if (!options.alone) std::ranges::copy(general_peers, back_inserter(libraries));
        return time_draws(cases, libraries, photograph, options.draws, options.seed), 0;
    }
    std::printf("set\tsize\tthreads\tcase\toxpp_us\teach peer's time over oxpp's, and its mean difference\n");
    for (Size size : options.sizes) {
        Run run(options, photograph, size);
        for (Set set : {Set::Peers, Set::Workloads, Set::Windows})
            for (int threads : options.threads) run.time_set(set, threads);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
