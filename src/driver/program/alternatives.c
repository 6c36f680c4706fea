#include "driver/program/alternatives.h"

#include "driver/program/remember.h"
#include "driver/program/specialize.h"

/* The alternatives cost several compilations and are expected to gain far less than a variant does,
 * so they take this many times as long to get warm or hot. */
enum { DISCOUNT = 16 };

static const struct ls_span winner_topic = {"winner", sizeof "winner"};

static unsigned count_alternatives(const struct ls_variant *variant)
{
    const struct ls_variant_policy *policy = variant->policy;
    return policy->count_alternatives ? policy->count_alternatives(variant->code) : 0;
}

/* Returns NULL if there is no such alternative, or no room for its record. */
static struct ls_variant *find_alternative(const struct ls_variant *variant, unsigned alternative)
{
    if (alternative > count_alternatives(variant))
        return NULL;
    struct ls_launch_facts facts;
    ls_copy_facts(&facts, &variant->facts);
    facts.alternative = alternative;
    struct ls_variant *found = ls_variant_find_or_add(variant->set, &facts);
    if (found && found->threshold == 0)
        found->threshold = variant->threshold;
    return found;
}

static void recall(struct ls_variant *alternative)
{
    if (alternative->policy->remembers)
        ls_variant_recall(alternative);
    ls_variant_load_pending(alternative, false);
}

static bool recall_winner(struct ls_variant *variant)
{
    struct ls_request subject = ls_subject_of_variant(variant);
    struct ls_bytes note = {0};
    bool is_known = variant->policy->remembers && ls_recall_note(&subject, winner_topic, &note) &&
                    note.size == 1;
    struct ls_variant *winner = is_known ? find_alternative(variant, (uint8_t)note.data[0]) : NULL;
    ls_bytes_free(&note);
    if (winner)
        recall(winner);
    if (!winner || !winner->code)
        return false;
    variant->contest.leader = winner;
    return true;
}

static void call_challenger(struct ls_variant *variant, unsigned alternative)
{
    struct ls_contest *contest = &variant->contest;
    contest->challenger = find_alternative(variant, alternative);
    contest->is_dueling = false;
    contest->duel = (struct ls_duel){0};
    if (contest->challenger) {
        recall(contest->challenger);
        return;
    }
    const struct ls_variant *leader = contest->leader;
    struct ls_request subject = ls_subject_of_variant(variant);
    uint8_t winner = leader ? leader->facts.alternative : 0;
    if (variant->policy->remembers)
        ls_remember_note(&subject, winner_topic, (struct ls_span){(const char *)&winner, 1});
    contest->is_over = true;
}

bool ls_contest_hold(struct ls_variant *variant)
{
    struct ls_contest *contest = &variant->contest;
    if (contest->is_over || contest->is_held || atomic_exchange(&contest->is_held, true))
        return false;
    if (contest->is_over || contest->challenger)
        return true;
    if (count_alternatives(variant) == 0 || recall_winner(variant))
        contest->is_over = true;
    else
        call_challenger(variant, 1);
    return true;
}

void ls_contest_release(struct ls_variant *variant)
{
    variant->contest.is_held = false;
}

const void *ls_contest_choose(struct ls_variant *variant, struct ls_batch batch)
{
    struct ls_contest *contest = &variant->contest;
    const struct ls_variant *challenger = contest->challenger;
    contest->is_dueling = !contest->is_over && challenger->code;
    return contest->is_dueling && ls_duel_is_challengers_turn(&contest->duel, batch)
               ? challenger->code
               : ls_leading_code(variant);
}

/* All the alternatives are charged at once, so that one process orders them all for the next. */
static void charge_alternatives(struct ls_variant *variant, uint64_t nanoseconds)
{
    struct ls_variant *alternative = variant->contest.challenger;
    for (; alternative;
         alternative = find_alternative(variant, alternative->facts.alternative + 1)) {
        if (!alternative->requested)
            ls_charge_variant(alternative, (struct ls_charge){.spent = nanoseconds / DISCOUNT,
                                                              .may_block = true});
        ls_variant_load_pending(alternative, false);
    }
}

void ls_contest_record(struct ls_variant *variant, struct ls_batch batch, uint64_t nanoseconds)
{
    struct ls_contest *contest = &variant->contest;
    if (contest->is_over)
        return;
    struct ls_variant *challenger = contest->challenger;
    enum ls_verdict verdict = LS_VERDICT_OPEN;
    if (contest->is_dueling)
        verdict = ls_duel_record(&contest->duel, batch, nanoseconds);
    else if (challenger->is_given_up)
        verdict = LS_VERDICT_LEADER;
    else
        charge_alternatives(variant, nanoseconds);
    if (verdict == LS_VERDICT_CHALLENGER)
        contest->leader = challenger;
    if (verdict != LS_VERDICT_OPEN)
        call_challenger(variant, challenger->facts.alternative + 1);
}
