/* A kernel's *roster* is a note in the kernel cache, which lists the variants that its launches
 * have asked for. It serves a device whose launches are far shorter than the loading of code. A
 * later process loads those variants with the program, so its first launch already finds them. */
#pragma once

#include "driver/program/variant.h"

/* Lists the variant if it is worth a place. The caller holds the set's lock. */
void ls_roster_offer(struct ls_variant *variant);

/* Writes the note if the list has changed. That takes longer than many launches, so call it while
 * the device is at work. */
void ls_roster_save(struct ls_variant_set *set);

/* Loads the listed variants of `count` sets, which lie `stride` bytes apart. The sets must not be
 * in use yet. This compiles what the cache lacks, on up to `threads` threads. It takes the time for
 * that from `*patience`, in nanoseconds, and starts no compiler once that has run out. */
void ls_roster_load(struct ls_variant_set *sets, size_t count, size_t stride, unsigned threads,
                    _Atomic int64_t *patience);

/* Orders the listed variants that have not been compiled, so that the next build finds them in the
 * cache. Call it once the set's launches have ended, which a compiler's start would have delayed.
 */
void ls_roster_order(struct ls_variant_set *set);
