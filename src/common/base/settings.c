#include "common/base/settings.h"

#include "common/base/checked.h"

#include <CL/cl.h>
#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

const struct ls_setting_row ls_settings[LS_SETTING_COUNT] = {
    [LS_SETTING_DEVICES] = {"LOCKSTEP_DEVICES", "all|cpu|nvidia", 0, "all",
                            "The devices that a program sees."},
    [LS_SETTING_ANY_DEVICE] =
        {"LOCKSTEP_ANY_DEVICE", "0|1|gpu", 0, "0",
         "Offer the CPU device to a program that asks for a GPU; with gpu, its type is only that."},
    [LS_SETTING_EXPLAIN] = {"LOCKSTEP_EXPLAIN", "0|1", 0, "0",
                            "Print the reason for each refused call on standard error."},
    [LS_SETTING_CHECK] = {"LOCKSTEP_CHECK", "0|1", 0, "0",
                          "Check the program on the CPU device, as `lockstep check` does."},
    [LS_SETTING_REMARKS] = {"LOCKSTEP_REMARKS", "0|1", 0, "0",
                            "Add the compiler's remarks to the build log."},
    [LS_SETTING_ISA] = {"LOCKSTEP_ISA", "avx512|avx2|sse|scalar", 0, "avx512",
                        "The widest instructions that CPU kernels may use."},
    [LS_SETTING_SPECIALIZE] = {"LOCKSTEP_SPECIALIZE", "auto|always|never", 0, "auto",
                               "When to compile a kernel again for the way that it is launched."},
    [LS_SETTING_SYMBOLS] =
        {"LOCKSTEP_SYMBOLS", "auto|always|never", 0, "auto",
         "When to show kernels' names and lines to gdb, perf and NVIDIA's tools."},
    [LS_SETTING_THREADS] = {"LOCKSTEP_THREADS", NULL, 1024, "0",
                            "The CPU device's threads; 0 means one for each usable core."},
    [LS_SETTING_CACHE_SIZE] = {"LOCKSTEP_CACHE_SIZE", NULL, UINT64_C(1) << 40, "1G",
                               "The kernel cache's size in bytes, K, M or G; 0 turns it off."},
};

static bool parse_choice(const char *choices, const char *text, uint64_t *value)
{
    for (*value = 0;; ++*value) {
        size_t size = strcspn(choices, "|");
        if (size == strlen(text) && memcmp(choices, text, size) == 0)
            return true;
        if (!choices[size])
            return false;
        choices += size + 1;
    }
}

static bool parse_number(uint64_t limit, const char *text, uint64_t *value)
{
    static const char units[] = "KMG";
    if (!isdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    *value = number << shift;
    return !end[unit != NULL] && number <= limit >> shift;
}

static bool parse(const struct ls_setting_row *row, const char *text, uint64_t *value)
{
    return row->choices ? parse_choice(row->choices, text, value)
                        : parse_number(row->limit, text, value);
}

bool ls_setting_parse(enum ls_setting setting, const char *text, uint64_t *value,
                      struct ls_error *error)
{
    const struct ls_setting_row *row = &ls_settings[setting];
    if (parse(row, text && *text ? text : row->fallback, value))
        return true;
    parse(row, row->fallback, value);
    if (row->choices)
        ls_fail(error, CL_INVALID_VALUE, "%s is '%.64s', not one of %s; using %s", row->name, text,
                row->choices, row->fallback);
    else
        ls_fail(error, CL_INVALID_VALUE, "%s is '%.64s', not a number up to %" PRIu64 "; using %s",
                row->name, text, row->limit, row->fallback);
    return false;
}

static uint64_t values[LS_SETTING_COUNT];

static void read_environment(void)
{
    struct ls_error ignored;
    for (size_t i = 0; i < LS_COUNT(values); i++)
        ls_setting_parse((enum ls_setting)i, getenv(ls_settings[i].name), &values[i], &ignored);
    if (values[LS_SETTING_CHECK]) {
        values[LS_SETTING_DEVICES] = LS_DEVICES_CPU;
        const char *given = getenv(ls_settings[LS_SETTING_ANY_DEVICE].name);
        if (!given || !*given)
            values[LS_SETTING_ANY_DEVICE] = LS_ANY_DEVICE_ON;
    }
}

uint64_t ls_setting(enum ls_setting setting)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return values[setting];
}
