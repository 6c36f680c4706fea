/* The kernel cache is a folder of bounded size that many processes share. Whatever goes wrong with
 * it, a lookup just misses and a store does nothing. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/error.h"

#include <stdint.h>

enum { LS_CACHE_KEY_DIGITS = 64 }; /* of a digest in hexadecimal */

struct ls_cache_key {
    uint8_t digest[LS_CACHE_KEY_DIGITS / 2];
    bool is_note; /* the entry holds no code, and is not counted among the cache's `entries` */
};

/* Returns the key for an entry that depends on these parts and on nothing else. */
struct ls_cache_key ls_cache_key(const struct ls_span *parts, size_t count);

/* Fills the empty `contents`, which stays empty after a miss. */
bool ls_cache_get(const struct ls_cache_key *key, struct ls_bytes *contents);
void ls_cache_put(const struct ls_cache_key *key, struct ls_span contents);

/* Opens the file of an entry with these flags of `open`. Returns -1 if that fails, if the file is
 * not trusted, or if the cache is off. */
int ls_cache_open(const struct ls_cache_key *key, int flags);

/* An *order* holds an entry's place, and the request whose reply belongs there. A lookup misses it.
 * Filling it creates, renames and removes nothing, so a process that has outlived the user's
 * program may do that while somebody removes the folder. `file` is open for reading and writing,
 * and the caller frees `request` even after a failure. */
void ls_cache_put_order(const struct ls_cache_key *key, struct ls_span request);
bool ls_cache_is_order(int file);
bool ls_cache_read_order(int file, struct ls_cache_key *key, struct ls_bytes *request);
void ls_cache_fill_order(int file, const struct ls_cache_key *key, struct ls_span contents);

/* An order keeps a count for the compilers that try it, which starts at 0. */
uint8_t ls_cache_order_attempts(int file);
void ls_cache_set_order_attempts(int file, uint8_t attempts);

/* The name of a source's copy is its key in hexadecimal, and then this suffix. */
#define LS_CACHE_SOURCE_SUFFIX ".cl"

/* Keeps a source as a plain file, for debuggers and profilers to show, and appends its path. */
bool ls_cache_put_source(struct ls_span source, struct ls_bytes *path);

struct ls_cache_usage {
    uint64_t entries; /* of compiled code, so neither orders, notes nor sources */
    uint64_t bytes;   /* of all the files */
};

/* Appends the folder's path. Returns false if there is neither XDG_CACHE_HOME nor HOME. */
bool ls_cache_path(struct ls_bytes *path);

/* These two return false, and say why, if the cache cannot be used. A folder that does not exist
 * yet is an empty cache. Clearing gives the usage of what it removed. */
bool ls_cache_measure(struct ls_cache_usage *usage, struct ls_error *error);
bool ls_cache_clear(struct ls_cache_usage *usage, struct ls_error *error);
