/* Whatever happens to the cache, a lookup gives the right contents or none. */
#include "unit.h"

#include "common/store/cache.h"
#include "common/store/orders.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDER "new folder é/lockstep"

enum { LIMIT = 256 << 10, SIZE = 8000, PROCESSES = 16 };

static struct ls_cache_key key_of(unsigned number)
{
    return ls_cache_key(&(struct ls_span){(const char *)&number, sizeof number}, 1);
}

static struct ls_span contents_of(unsigned number)
{
    static char contents[SIZE];
    for (size_t i = 0; i < sizeof contents; i++)
        contents[i] = (char)(number + (i * (number + 1)));
    return (struct ls_span){contents, sizeof contents};
}

static void put(unsigned number)
{
    struct ls_cache_key key = key_of(number);
    ls_cache_put(&key, contents_of(number));
}

/* Wrong contents end the process, which may be a child. */
static bool has(unsigned number)
{
    struct ls_cache_key key = key_of(number);
    struct ls_bytes found = {0};
    bool hit = ls_cache_get(&key, &found);
    if (found.size != (hit ? SIZE : 0) ||
        (hit && memcmp(found.data, contents_of(number).data, SIZE) != 0))
        abort();
    ls_bytes_free(&found);
    return hit;
}

static struct ls_cache_usage measure(void)
{
    struct ls_cache_usage usage;
    struct ls_error error;
    assert_true(ls_cache_measure(&usage, &error));
    return usage;
}

static const char *only_entry(void)
{
    static char path[256];
    glob_t found;
    assert_int_equal(glob(FOLDER "/[0-9a-f]*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static void stores_measures_and_clears(void **state)
{
    (void)state;
    assert_int_equal(measure().entries, 0);
    assert_false(has(1));
    put(1);
    put(2);
    assert_true(has(1) && has(2) && !has(3));
    write_text(FOLDER "/not ours", "kept");

    struct ls_cache_usage removed;
    struct ls_error error;
    assert_true(ls_cache_clear(&removed, &error));
    assert_int_equal(removed.entries, 2);
    assert_false(has(1));
    assert_int_equal(access(FOLDER "/not ours", F_OK), 0);
}

static void keys_keep_their_parts_apart(void **state)
{
    (void)state;
    struct ls_cache_key a = ls_cache_key((struct ls_span[]){{"ab", 2}, {"c", 1}}, 2);
    struct ls_cache_key b = ls_cache_key((struct ls_span[]){{"a", 1}, {"bc", 2}}, 2);
    assert_memory_not_equal(&a, &b, sizeof a);
}

static void a_damaged_entry_is_a_miss_and_is_replaced(void **state)
{
    (void)state;
    for (off_t at = 0; at < SIZE; at += 1999) {
        put(1);
        assert_true(has(1));
        assert_int_equal(truncate(only_entry(), at), 0);
        assert_false(has(1));

        put(1);
        int file = open(only_entry(), O_WRONLY);
        assert_int_equal(pwrite(file, "!!", 2, at), 2);
        close(file);
        assert_false(has(1));
    }
}

static void stays_within_its_limit_and_keeps_what_is_used(void **state)
{
    (void)state;
    put(0);
    for (unsigned i = 1; i < 100; i++) {
        usleep(2000); /* file times are coarse */
        assert_true(has(0));
        put(i);
        assert_true(has(i));
        assert_in_range(measure().bytes, 1, LIMIT);
    }
    assert_false(has(1));
}

static void what_others_can_write_is_not_trusted(void **state)
{
    (void)state;
    put(1);
    chmod(only_entry(), 0606);
    assert_false(has(1));
    put(1);
    assert_true(has(1));

    chmod(FOLDER, 0777);
    assert_false(has(1));
    struct ls_cache_usage usage;
    struct ls_error error;
    assert_false(ls_cache_measure(&usage, &error));
    assert_non_null(strstr(error.text, "others can write"));
}

static void a_read_only_or_blocked_folder_does_no_harm(void **state)
{
    (void)state;
    write_text("new folder é", "a file is in the way");
    put(1);
    assert_false(has(1));
    unlink("new folder é");

    put(1);
    chmod(FOLDER, 0500);
    put(2);
    assert_true(has(1));
    assert_true(!has(2) || geteuid() == 0);
    chmod(FOLDER, 0700);
}

static void a_full_disk_leaves_nothing_behind(void **state)
{
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){SIZE + 1, SIZE + 1});
        put(1);
        _exit(has(1));
    }
    assert_int_equal(status_of(child), 0);
    assert_int_equal(measure().entries, 0);
}

static void processes_fill_it_at_once_and_are_killed(void **state)
{
    (void)state;
    pid_t children[PROCESSES];
    for (uint64_t i = 0; i < PROCESSES; i++) {
        children[i] = fork();
        if (children[i] != 0)
            continue;
        for (uint64_t seed = i, round = 0; round < 50 || i % 2 == 1; round++) {
            put((unsigned)random_below(&seed, 60));
            has((unsigned)random_below(&seed, 60));
        }
        _exit(0);
    }
    for (int i = 0; i < PROCESSES; i += 2) {
        int status = status_of(children[i]);
        kill(children[i + 1], SIGKILL);
        children[i] = status;
    }
    for (int i = 0; i < PROCESSES; i += 2) {
        assert_int_equal(children[i], 0);
        assert_int_equal(WTERMSIG(status_of(children[i + 1])), SIGKILL);
    }
    for (unsigned i = 0; i < 60; i++) {
        put(i);
        assert_true(has(i));
    }
    assert_in_range(measure().bytes, 1, LIMIT);
}

static int order(unsigned number)
{
    struct ls_cache_key key = key_of(number);
    ls_cache_put_order(&key, contents_of(number + 1));
    return ls_cache_open(&key, O_RDWR);
}

/* Fills the order, and returns whether it was the one with this number. */
static bool fill(int file, unsigned number)
{
    struct ls_cache_key key, wanted = key_of(number);
    struct ls_bytes request = {0};
    bool is_right = ls_cache_read_order(file, &key, &request) &&
                    memcmp(&key, &wanted, sizeof key) == 0 && request.size == SIZE &&
                    memcmp(request.data, contents_of(number + 1).data, SIZE) == 0;
    if (is_right)
        ls_cache_fill_order(file, &key, contents_of(number));
    ls_bytes_free(&request);
    ls_order_close(file);
    return is_right;
}

static void an_order_is_a_miss_until_it_is_filled(void **state)
{
    (void)state;
    int file = order(1);
    assert_false(has(1));
    assert_true(fill(file, 1));
    assert_true(has(1));
    assert_int_equal(measure().entries, 1);

    file = order(2);
    assert_int_equal(pwrite(file, "!!", 2, 100), 2);
    assert_false(fill(dup(file), 2));
    assert_false(ls_cache_is_order(file));
    close(file);
}

static void only_code_counts_as_an_entry(void **state)
{
    (void)state;
    put(1);
    close(order(2));
    struct ls_cache_key note = key_of(3);
    note.is_note = true;
    ls_cache_put(&note, contents_of(3));
    struct ls_bytes contents = {0};
    assert_true(ls_cache_get(&note, &contents));
    ls_bytes_free(&contents);
    assert_false(has(3));
    assert_int_equal(measure().entries, 1);
    assert_true(measure().bytes >= (uint64_t)3 * SIZE);

    struct ls_cache_usage removed;
    struct ls_error error;
    assert_true(ls_cache_clear(&removed, &error));
    assert_int_equal(removed.entries, 1);
    assert_int_equal(measure().bytes, 0);
}

static void filling_an_order_creates_nothing(void **state)
{
    (void)state;
    int file = order(1);
    struct ls_cache_usage removed;
    struct ls_error error;
    assert_true(ls_cache_clear(&removed, &error));
    assert_true(fill(file, 1));
    assert_int_equal(rmdir(FOLDER), 0);
}

static void an_order_has_one_urgent_claim(void **state)
{
    (void)state;
    struct ls_cache_key key = key_of(1);
    int first = order(1), second = ls_cache_open(&key, O_RDWR);
    assert_true(ls_order_claim(first));
    assert_false(ls_order_claim(second));
    ls_order_relax_claim(first);
    assert_true(ls_order_claim(second));
    ls_order_close(first);
    ls_order_close(second);
}

static int list_order(unsigned number, uint64_t weight)
{
    struct ls_cache_key backlog = key_of(1000), key = key_of(number);
    return ls_backlog_add(&backlog, &key, weight);
}

static void a_backlog_has_one_compiler_and_gives_the_heaviest_free_order(void **state)
{
    (void)state;
    for (unsigned i = 1; i <= 3; i++)
        close(order(i));
    int claimed = order(4), backlog = list_order(1, 10);
    assert_true(backlog >= 0 && ls_order_claim(claimed));
    put(5);
    static const unsigned later[][2] = {{2, 20}, {3, 30}, {1, 40}, {4, 50}, {5, 60}, {6, 70}};
    for (size_t i = 0; i < sizeof later / sizeof *later; i++)
        assert_int_equal(list_order(later[i][0], later[i][1]), -1);

    assert_true(fill(ls_backlog_take(backlog), 1));
    assert_true(fill(ls_backlog_take(backlog), 3));
    assert_true(fill(ls_backlog_take(backlog), 2));
    assert_int_equal(ls_backlog_take(backlog), -1);
    int next = list_order(4, 1);
    assert_true(next >= 0);
    ls_backlog_close(next);
    ls_backlog_close(backlog);
    ls_order_close(claimed);
}

static void a_backlog_gives_up_on_an_order_that_keeps_failing(void **state)
{
    (void)state;
    int refused = order(1), tried = order(2), attempts = 0;
    ls_order_refuse(refused);
    ls_order_note_attempt(refused);
    assert_true(ls_order_is_refused(refused));
    for (int taken = 0; taken >= 0 && attempts < 10;) {
        int backlog = list_order(1, 20);
        list_order(2, 10);
        if ((taken = ls_backlog_take(backlog)) >= 0) {
            ls_order_note_attempt(taken);
            attempts++;
            close(taken);
        }
        ls_backlog_close(backlog);
    }
    assert_int_equal(attempts, 3);
    assert_false(ls_order_is_refused(tried));
    assert_true(fill(tried, 2)); /* as an urgent compiler still may */
    assert_true(has(2));
    close(refused);
}

int main(void)
{
    setenv("XDG_CACHE_HOME", "/proc/self/cwd/new folder é", 1); /* it must be absolute */
    setenv("LOCKSTEP_CACHE_SIZE", "256K", 1);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(stores_measures_and_clears),
        cmocka_unit_test(keys_keep_their_parts_apart),
        SCRATCH_TEST(a_damaged_entry_is_a_miss_and_is_replaced),
        SCRATCH_TEST(stays_within_its_limit_and_keeps_what_is_used),
        SCRATCH_TEST(what_others_can_write_is_not_trusted),
        SCRATCH_TEST(a_read_only_or_blocked_folder_does_no_harm),
        SCRATCH_TEST(a_full_disk_leaves_nothing_behind),
        SCRATCH_TEST(processes_fill_it_at_once_and_are_killed),
        SCRATCH_TEST(an_order_is_a_miss_until_it_is_filled),
        SCRATCH_TEST(only_code_counts_as_an_entry),
        SCRATCH_TEST(filling_an_order_creates_nothing),
        SCRATCH_TEST(an_order_has_one_urgent_claim),
        SCRATCH_TEST(a_backlog_has_one_compiler_and_gives_the_heaviest_free_order),
        SCRATCH_TEST(a_backlog_gives_up_on_an_order_that_keeps_failing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
