/* Shares the orders in the kernel cache among background compilers, so that each is filled once.
 *
 * An urgent order gets a compiler of its own. Any other joins a *backlog*, a file in the cache that
 * at most one compiler serves, however many programs add to it. Every claim is a lock that belongs
 * to an open file. So it passes to a child along with the descriptor, and ends with its holder. */
#pragma once

#include "common/store/cache.h"

/* Claims an order for a compiler that runs at normal priority. Returns false if another has it. */
bool ls_order_claim(int order);

/* Keeps the backlog's compiler away from the order, but lets an urgent one claim it. A signal
 * handler may call this. */
void ls_order_relax_claim(int order);

/* Whether another open file has a claim, relaxed or not. */
bool ls_order_is_busy(int order);

/* Ends all claims, even if a forked process has a copy of the descriptor, and closes it. */
void ls_order_close(int order);

/* A compiler calls the first before it begins, and the second if the request cannot be compiled. */
void ls_order_note_attempt(int order);
void ls_order_refuse(int order);

/* A refused order stays in the cache, so that no later program tries it in the background. */
bool ls_order_is_refused(int order);

/* Whether the order is refused, or several compilers have died or run out of time over it. Idle
 * cores are not spent on it then. */
bool ls_order_is_hopeless(int order);

/* Lists an order. `weight` is not 0, and the heaviest order is filled first. If the backlog has no
 * compiler, this claims it and returns the descriptor to start one with. Otherwise it returns -1.
 */
int ls_backlog_add(const struct ls_cache_key *backlog, const struct ls_cache_key *order,
                   uint64_t weight);

/* Strikes the heaviest order that nobody is filling, and that is not hopeless, off the claimed
 * backlog, and opens it. If there is none, this ends the claim and returns -1. */
int ls_backlog_take(int backlog);

/* Ends the claim of a backlog whose compiler has gone or could not start, and closes it. */
void ls_backlog_close(int backlog);
