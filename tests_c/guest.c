/* The library leaves a program's signals and affinity alone. Each test has a fresh process, with no threads yet. */
#define _GNU_SOURCE
#include <dirent.h>
#include <oxpp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { SIDE = 2000 };

static const NppiSize size = {SIDE, SIDE};
static const NppStreamContext ctx;
static Npp8u image[SIDE * SIDE];

static void work_on_threads(void) { CHECK(nppiNot_8u_C1IR_Ctx(image, SIDE, size, ctx) == NPP_SUCCESS); }

static void test_a_later_sigwait_gets_its_signal(void) {
    sigset_t before, after, awaited;
    int got;
    CHECK(oxppSetNumThreads(3) == NPP_SUCCESS && !pthread_sigmask(SIG_SETMASK, NULL, &before));
    work_on_threads();
    CHECK(!pthread_sigmask(SIG_SETMASK, NULL, &after) && sigismember(&before, SIGTERM) == sigismember(&after, SIGTERM));
    sigemptyset(&awaited), sigaddset(&awaited, SIGTERM), pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    CHECK(!kill(getpid(), SIGTERM));
    usleep(100000);
    CHECK(!sigwait(&awaited, &got) && got == SIGTERM);
}

static cpu_set_t cores_of(pid_t thread) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(thread, sizeof cores, &cores);
    return cores;
}

static void *work_pinned(void *unused) {
    cpu_set_t one, after;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(!sched_setaffinity(0, sizeof one, &one));
    work_on_threads();
    after = cores_of(0);
    CHECK(CPU_EQUAL(&one, &after));
    return unused;
}

static int usual_threads;

static void check_every_core_is_used(const cpu_set_t *all) {
    work_on_threads();
    CHECK(oxppGetNumThreads() == usual_threads);
    int unpinned = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));) {
        const cpu_set_t cores = cores_of(atoi(task->d_name));
        unpinned += task->d_name[0] != '.' && CPU_EQUAL(&cores, all);
    }
    closedir(tasks);
    CHECK(unpinned >= usual_threads);
}

static void test_a_pinned_thread_calls_first(void) {
    const cpu_set_t all = cores_of(0);
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, work_pinned, NULL) && !pthread_join(thread, NULL));
    check_every_core_is_used(&all);
}

static void test_the_main_thread_is_pinned_for_a_while(void) {
    const cpu_set_t all = cores_of(0);
    work_pinned(NULL);
    CHECK(oxppGetNumThreads() == 1 && !sched_setaffinity(0, sizeof all, &all));
    check_every_core_is_used(&all);
}

static const char *log_value, *log_text;

static void test_the_log_setting(void) {
    char text[200] = "";
    FILE *log = tmpfile();
    const int errors = dup(STDERR_FILENO);
    CHECK(log && !setenv("OXPP_LOG", log_value, 1) && dup2(fileno(log), STDERR_FILENO) >= 0);
    work_on_threads();
    CHECK(dup2(errors, STDERR_FILENO) >= 0 && pread(fileno(log), text, sizeof text - 1, 0) >= 0);
    CHECK(*log_text ? strstr(text, log_text) != NULL : !*text);
}

static void exit_with_thread_count(void) { exit(oxppGetNumThreads() % 256); }

static int exit_code_of(void (*test)(void)) {
    const pid_t child = fork();
    int status;
    if (child == 0) test(), exit(0);
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

int main(void) {
    CHECK(!unsetenv("OXPP_NUM_THREADS"));
    usual_threads = exit_code_of(exit_with_thread_count);
    CHECK(!exit_code_of(test_a_later_sigwait_gets_its_signal));
    CHECK(!exit_code_of(test_a_pinned_thread_calls_first));
    CHECK(!exit_code_of(test_the_main_thread_is_pinned_for_a_while));
    const char *logs[][2] = {{"off", ""}, {"False", ""}, {"no\r", ""}, {"\"0\"", ""}, {"", ""},
                             {"1", "on the CPU"}, {" ON ", "on the CPU"}, {"loud", "OXPP_LOG is ignored"}};
    for (int i = 0; i < COUNT(logs); ++i) {
        log_value = logs[i][0], log_text = logs[i][1];
        CHECK(!exit_code_of(test_the_log_setting));
    }
    puts("guest: passed");
    return 0;
}
