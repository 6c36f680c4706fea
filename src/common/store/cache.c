/* An entry is a file that is named after its key, and that holds its contents and then a checksum
 * of both. It appears by a rename, and no process ever waits for another, so a process that is
 * killed or stopped does no harm. An order is an entry whose contents start with a tag. It is
 * overwritten in place, and until that is complete the checksum makes it a miss.
 *
 * So that a store need not scan the folder, the length of one more file, the counter, is the number
 * of blocks stored. The counter can only be too high, and trimming the cache corrects it. */
#include "common/store/cache.h"

#include "common/base/checked.h"
#include "common/base/settings.h"
#include "common/os/clock.h"
#include "common/os/file.h"

#include <CL/cl.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sha2.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 4096, KEY_DIGITS = LS_CACHE_KEY_DIGITS, NAME_SIZE = KEY_DIGITS + 32 };

static const char counter_name[] = "tally";
static const char note_suffix[] = ".note";
static const char order_tag[8] = {'\0', 'O', 'R', 'D', 'E', 'R', '\0', '\2'};

/* The start of an order's contents. The request follows it. */
struct order_header {
    char tag[sizeof order_tag];
    uint8_t attempts; /* it changes in place, so the checksum takes it as 0 */
    struct ls_cache_key key;
};

struct entry {
    char name[NAME_SIZE];
    uint64_t bytes, used_at;
};

struct ls_cache_key ls_cache_key(const struct ls_span *parts, size_t count)
{
    SHA2_CTX hash;
    SHA256Init(&hash);
    for (size_t i = 0; i < count; i++) {
        SHA256Update(&hash, (const uint8_t *)&parts[i].size, sizeof parts[i].size);
        SHA256Update(&hash, (const uint8_t *)parts[i].data, parts[i].size);
    }
    struct ls_cache_key key = {0};
    SHA256Final(key.digest, &hash);
    return key;
}

static uint64_t mix(uint64_t sum, struct ls_span bytes)
{
    for (size_t at = 0; at < bytes.size; at += sizeof sum) {
        uint64_t word = 0;
        if (bytes.size - at >= sizeof word)
            memcpy(&word, bytes.data + at, sizeof word);
        else
            memcpy(&word, bytes.data + at, bytes.size - at);
        sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        sum ^= sum >> 29;
    }
    return sum;
}

/* Only accidents need to be detected, since nobody else can write to the folder. A launch may be
 * waiting, and SHA-256 would take most of the time of a lookup. */
static uint64_t checksum(const struct ls_cache_key *key, struct ls_span contents)
{
    return mix(mix(contents.size, (struct ls_span){(const char *)key, sizeof *key}), contents);
}

static void name_entry(const struct ls_cache_key *key, char name[NAME_SIZE])
{
    for (size_t i = 0; i < sizeof key->digest; i++)
        snprintf(name + (2 * i), 3, "%02x", key->digest[i]);
    if (key->is_note)
        memcpy(name + KEY_DIGITS, note_suffix, sizeof note_suffix);
}

bool ls_cache_path(struct ls_bytes *path)
{
    return ls_user_path("XDG_CACHE_HOME", ".cache", "lockstep", path);
}

/* The cache holds machine code, so whoever can write to it can run code as this user. */
static bool is_private(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

enum { UNUSABLE = -1, ABSENT = -2 };

static int open_folder(bool create, struct ls_error *error)
{
    struct ls_bytes path = {0};
    if (!ls_cache_path(&path)) {
        ls_fail(error, CL_INVALID_VALUE, "neither XDG_CACHE_HOME nor HOME is set");
        ls_bytes_free(&path);
        return UNUSABLE;
    }
    int folder = open(path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && create) {
        ls_make_folders(path.data);
        folder = open(path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    if (folder < 0) {
        folder = errno == ENOENT ? ABSENT : UNUSABLE;
        ls_fail(error, CL_INVALID_VALUE, "%s cannot be opened: %s", path.data, strerror(errno));
    } else if (!is_private(folder)) {
        ls_fail(error, CL_INVALID_VALUE, "%s is not trusted, since others can write to it",
                path.data);
        close(folder);
        folder = UNUSABLE;
    }
    ls_bytes_free(&path);
    return folder;
}

int ls_cache_open(const struct ls_cache_key *key, int flags)
{
    struct ls_error ignored;
    int folder = ls_setting(LS_SETTING_CACHE_SIZE) ? open_folder(false, &ignored) : UNUSABLE;
    if (folder < 0)
        return -1;
    char name[NAME_SIZE];
    name_entry(key, name);
    int file = openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    close(folder);
    if (file >= 0 && !is_private(file)) {
        close(file);
        return -1;
    }
    return file;
}

bool ls_cache_is_order(int file)
{
    char start[sizeof order_tag];
    return pread(file, start, sizeof start, 0) == sizeof start &&
           memcmp(start, order_tag, sizeof start) == 0;
}

/* Checks the checksum at the end of `contents`, and drops it. */
static bool verify_checksum(const struct ls_cache_key *key, struct ls_bytes *contents)
{
    if (contents->size < sizeof(uint64_t))
        return false;
    contents->size -= sizeof(uint64_t);
    uint64_t expected = checksum(key, ls_bytes_span(contents));
    bool intact = memcmp(&expected, contents->data + contents->size, sizeof expected) == 0;
    contents->data[contents->size] = '\0';
    return intact;
}

bool ls_cache_get(const struct ls_cache_key *key, struct ls_bytes *contents)
{
    int file = ls_cache_open(key, O_RDONLY);
    if (file < 0)
        return false;
    bool hit =
        !ls_cache_is_order(file) && ls_read_all(file, contents) && verify_checksum(key, contents);
    if (hit)
        futimens(file, NULL);
    else
        ls_bytes_free(contents);
    close(file);
    return hit;
}

/* Appends a struct entry for each of our files, including the temporary files of killed writers. */
static struct ls_cache_usage list_entries(int folder, struct ls_bytes *entries)
{
    struct ls_cache_usage usage = {0};
    struct dirent **files = NULL;
    int count = scandirat(folder, ".", &files, NULL, NULL);
    for (int i = 0; i < count; i++) {
        const char *name = files[i]->d_name;
        struct stat status;
        if (strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < NAME_SIZE &&
            fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            struct entry entry = {
                .bytes = ls_round_up((uint64_t)status.st_size, BLOCK),
                .used_at = ((uint64_t)status.st_mtim.tv_sec * LS_SECOND) + status.st_mtim.tv_nsec,
            };
            memcpy(entry.name, name, strlen(name));
            ls_bytes_append(entries, &entry, sizeof entry);
            usage.entries++;
            usage.bytes += entry.bytes;
        }
        free(files[i]);
    }
    free(files);
    return usage;
}

static int older_first(const void *a, const void *b)
{
    uint64_t first = ((const struct entry *)a)->used_at;
    uint64_t second = ((const struct entry *)b)->used_at;
    return (first > second) - (first < second);
}

/* Removes the least recently used entries until at most `bytes` are left, and returns the usage
 * that remains. */
static struct ls_cache_usage trim(int folder, uint64_t bytes)
{
    struct ls_bytes list = {0};
    struct ls_cache_usage left = list_entries(folder, &list);
    struct entry *entries = (struct entry *)list.data;
    size_t count = list.size / sizeof *entries;
    if (count != 0)
        qsort(entries, count, sizeof *entries, older_first);
    for (size_t i = 0; i < count && (left.bytes > bytes || bytes == 0); i++) {
        if (unlinkat(folder, entries[i].name, 0) == 0 || errno == ENOENT) {
            left.entries--;
            left.bytes -= entries[i].bytes;
        }
    }
    ls_bytes_free(&list);
    return left;
}

static bool add_to_counter(int counter, uint64_t bytes)
{
    size_t blocks = ls_divide_up(bytes, BLOCK);
    char *marks = calloc(blocks + 1, 1);
    bool added = marks && ls_write_all(counter, (struct ls_span){marks, blocks});
    free(marks);
    return added;
}

/* Adds a new entry of `bytes` to the counter. If the cache would overflow, this first trims it to
 * well below its limit. */
static bool reserve_space(int folder, uint64_t bytes, uint64_t limit)
{
    int counter = openat(folder, counter_name,
                         O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (counter < 0)
        return false;
    uint64_t counted = (uint64_t)lseek(counter, 0, SEEK_END) * BLOCK;
    if ((counted == 0 || counted + bytes > limit) && ftruncate(counter, 0) == 0)
        bytes += trim(folder, (limit - bytes) / 4 * 3).bytes;
    bool added = add_to_counter(counter, bytes);
    close(counter);
    return added;
}

static bool write_entry(int folder, const char *name, struct ls_span contents, struct ls_span end)
{
    char temporary[NAME_SIZE];
    snprintf(temporary, sizeof temporary, "%.*s.%x.%" PRIx64, KEY_DIGITS, name, gettid(), ls_now());
    int file =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return false;
    bool written = ls_write_all(file, contents) && ls_write_all(file, end);
    if (close(file) == 0 && written && renameat(folder, temporary, folder, name) == 0)
        return true;
    unlinkat(folder, temporary, 0);
    return false;
}

static bool store(const char *name, struct ls_span contents, struct ls_span end)
{
    uint64_t limit = ls_setting(LS_SETTING_CACHE_SIZE);
    uint64_t bytes = ls_round_up(contents.size + end.size, BLOCK);
    struct ls_error ignored;
    int folder = bytes <= limit ? open_folder(true, &ignored) : UNUSABLE;
    if (folder < 0)
        return false;
    bool stored = reserve_space(folder, bytes, limit) && write_entry(folder, name, contents, end);
    close(folder);
    return stored;
}

void ls_cache_put(const struct ls_cache_key *key, struct ls_span contents)
{
    char name[NAME_SIZE];
    name_entry(key, name);
    uint64_t sum = checksum(key, contents);
    store(name, contents, (struct ls_span){(const char *)&sum, sizeof sum});
}

void ls_cache_put_order(const struct ls_cache_key *key, struct ls_span request)
{
    struct order_header header = {.key = *key};
    memcpy(header.tag, order_tag, sizeof header.tag);
    struct ls_bytes contents = {0};
    ls_bytes_append(&contents, &header, sizeof header);
    ls_bytes_append(&contents, request.data, request.size);
    if (!contents.failed)
        ls_cache_put(key, ls_bytes_span(&contents));
    ls_bytes_free(&contents);
}

bool ls_cache_read_order(int file, struct ls_cache_key *key, struct ls_bytes *request)
{
    struct order_header header;
    if (!ls_cache_is_order(file) || lseek(file, 0, SEEK_SET) != 0 || !ls_read_all(file, request) ||
        request->size < sizeof header + sizeof(uint64_t))
        return false;
    memcpy(&header, request->data, sizeof header);
    *key = header.key;
    request->data[offsetof(struct order_header, attempts)] = 0;
    if (!verify_checksum(key, request)) {
        /* Without its tag the entry is simply damaged, and the next order replaces it. If the tag
         * has gone already, another compiler has been writing its reply. */
        if (ls_cache_is_order(file))
            ls_truncate(file, 0);
        return false;
    }
    request->size -= sizeof header;
    memmove(request->data, request->data + sizeof header, request->size + 1);
    return true;
}

uint8_t ls_cache_order_attempts(int file)
{
    struct order_header header;
    return pread(file, &header, sizeof header, 0) == sizeof header &&
                   memcmp(header.tag, order_tag, sizeof order_tag) == 0
               ? header.attempts
               : 0;
}

void ls_cache_set_order_attempts(int file, uint8_t attempts)
{
    if (ls_cache_is_order(file) &&
        lseek(file, offsetof(struct order_header, attempts), SEEK_SET) > 0)
        ls_write_all(file, (struct ls_span){(const char *)&attempts, sizeof attempts});
}

/* The cache is left for the next store to trim. */
static void count_without_creating(uint64_t bytes)
{
    struct ls_error ignored;
    int folder = open_folder(false, &ignored);
    if (folder < 0)
        return;
    int counter = openat(folder, counter_name, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
    close(folder);
    if (counter < 0)
        return;
    add_to_counter(counter, bytes);
    close(counter);
}

/* The file is cut only afterwards, since ext4 writes one that was emptied to disk as it closes. */
void ls_cache_fill_order(int file, const struct ls_cache_key *key, struct ls_span contents)
{
    uint64_t sum = checksum(key, contents);
    size_t size = contents.size + sizeof sum;
    if (size > ls_setting(LS_SETTING_CACHE_SIZE) || lseek(file, 0, SEEK_SET) != 0)
        return;
    count_without_creating(size);
    if (ls_write_all(file, contents) &&
        ls_write_all(file, (struct ls_span){(const char *)&sum, sizeof sum}))
        ls_truncate(file, size);
}

bool ls_cache_put_source(struct ls_span source, struct ls_bytes *path)
{
    static const char ending[] = LS_CACHE_SOURCE_SUFFIX;
    char name[NAME_SIZE];
    struct ls_cache_key key = ls_cache_key(&source, 1);
    name_entry(&key, name);
    memcpy(name + KEY_DIGITS, ending, sizeof ending);
    if (!ls_cache_path(path))
        return false;
    ls_bytes_printf(path, "/%s", name);
    return !path->failed && (utimensat(AT_FDCWD, path->data, NULL, 0) == 0 ||
                             store(name, source, (struct ls_span){"", 0}));
}

static bool holds_code(int folder, const char *name)
{
    if (strlen(name) != KEY_DIGITS)
        return false;
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    bool is_order = ls_cache_is_order(file);
    close(file);
    return !is_order;
}

static struct ls_cache_usage measure(int folder)
{
    struct ls_bytes list = {0};
    struct ls_cache_usage usage = {.bytes = list_entries(folder, &list).bytes};
    const struct entry *entries = (struct entry *)list.data;
    for (size_t i = 0; i < list.size / sizeof *entries; i++)
        usage.entries += holds_code(folder, entries[i].name);
    ls_bytes_free(&list);
    return usage;
}

bool ls_cache_measure(struct ls_cache_usage *usage, struct ls_error *error)
{
    *usage = (struct ls_cache_usage){0};
    int folder = open_folder(false, error);
    if (folder < 0)
        return folder == ABSENT;
    *usage = measure(folder);
    close(folder);
    return true;
}

bool ls_cache_clear(struct ls_cache_usage *usage, struct ls_error *error)
{
    *usage = (struct ls_cache_usage){0};
    int folder = open_folder(false, error);
    if (folder < 0)
        return folder == ABSENT;
    *usage = measure(folder);
    unlinkat(folder, counter_name, 0);
    struct ls_cache_usage left = trim(folder, 0);
    if (left.entries != 0)
        ls_fail(error, CL_INVALID_VALUE, "%" PRIu64 " entries could not be removed", left.entries);
    close(folder);
    return left.entries == 0;
}
