// Timing the libraries' calls of one case.
#pragma once

#include <algorithm>
#include <barrier>
#include <ctime>
#include <list>
#include <thread>

#include "library.hpp"

namespace bench {

inline double microseconds(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1e6 + now.tv_nsec * 1e-3;
}

// Returns how long it took.
inline double busy_wait(clockid_t clock, int time) {
    for (double start = microseconds(clock);;)
        if (double spent = microseconds(clock) - start; spent >= time) return spent;
}

// A library at work on a case, with a job and a call for each caller.
struct Entrant {
    std::string name;
    std::list<Job> jobs;
    std::vector<Call> calls;
    int repeats = 1;
    std::vector<double> times;

    // Microseconds for a call. The first is not counted, as it fills the caches and wakes the threads.
    double turn(clockid_t clock, int pause) const {
        std::barrier together(calls.size());
        double start = 0;
        auto work = [&](const Call &call) {
            call();
            together.arrive_and_wait();
            if (&call == &calls[0]) start = microseconds(clock);
            for (int i = 0; i < repeats; i++) {
                double paused = pause ? busy_wait(clock, pause) : 0;
                if (&call == &calls[0]) start += paused;
                call();
            }
            together.arrive_and_wait();
        };
        std::vector<std::jthread> others;
        for (std::size_t i = 1; i < calls.size(); i++) others.emplace_back(work, std::cref(calls[i]));
        work(calls[0]);
        return (microseconds(clock) - start) / repeats;
    }

    double median() {
        std::ranges::sort(times);
        return times[times.size() / 2];
    }
};

// They take turns, so that a noisy machine slows all alike.
inline void take_turns(std::list<Entrant> &entrants, clockid_t clock, int turns, int pause) {
    constexpr double TURN_MICROSECONDS = 2000;
    for (auto &entrant : entrants)
        entrant.repeats = int(TURN_MICROSECONDS * entrant.calls.size() / (entrant.turn(clock, 0) + pause)) + 1;
    for (int i = 0; i < turns; i++)
        for (auto &entrant : entrants) entrant.times.push_back(entrant.turn(clock, pause));
}

}  // namespace bench
