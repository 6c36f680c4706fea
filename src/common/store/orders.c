/* A backlog is an array of records, which programs append to. It is only a list of hints: a record
 * that a race loses is added again when its kernel next runs. */
#include "common/store/orders.h"

#include "common/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The bytes of a file that claims lock. */
enum { EXCLUSIVE_BYTE, BUSY_BYTE };

/* A longer backlog is dropped, since the programs that come after it would wait too long. */
enum { MAX_RECORDS = 512 };

/* The values of an order's count of attempts. */
enum { HOPELESS = 3, REFUSED = UINT8_MAX };

struct record {
    struct ls_cache_key order;
    uint64_t weight; /* 0 once it has been taken */
};

static bool lock(int file, off_t byte, short type)
{
    return fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) ==
           0;
}

/* On a file system without locks every claim of an order succeeds, and no backlog is served. */
bool ls_order_claim(int order)
{
    if (!lock(order, EXCLUSIVE_BYTE, F_WRLCK))
        return errno != EAGAIN && errno != EACCES;
    lock(order, BUSY_BYTE, F_RDLCK);
    return true;
}

void ls_order_relax_claim(int order)
{
    lock(order, EXCLUSIVE_BYTE, F_UNLCK);
}

void ls_order_close(int order)
{
    lock(order, EXCLUSIVE_BYTE, F_UNLCK);
    lock(order, BUSY_BYTE, F_UNLCK);
    close(order);
}

bool ls_order_is_busy(int order)
{
    struct flock probe = {.l_type = F_WRLCK, .l_start = BUSY_BYTE, .l_len = 1};
    return fcntl(order, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

void ls_order_note_attempt(int order)
{
    uint8_t attempts = ls_cache_order_attempts(order);
    if (attempts < HOPELESS)
        ls_cache_set_order_attempts(order, attempts + 1);
}

void ls_order_refuse(int order)
{
    ls_cache_set_order_attempts(order, REFUSED);
}

bool ls_order_is_refused(int order)
{
    return ls_cache_order_attempts(order) == REFUSED;
}

bool ls_order_is_hopeless(int order)
{
    return ls_cache_order_attempts(order) >= HOPELESS;
}

static bool append(int backlog, const struct record *record)
{
    off_t size = lseek(backlog, 0, SEEK_END);
    bool has_room = size % sizeof *record == 0 && (size_t)size < MAX_RECORDS * sizeof *record;
    return (has_room || ls_truncate(backlog, 0)) &&
           ls_write_all(backlog, (struct ls_span){(const char *)record, sizeof *record});
}

int ls_backlog_add(const struct ls_cache_key *backlog, const struct ls_cache_key *order,
                   uint64_t weight)
{
    int file = ls_cache_open(backlog, O_RDWR | O_APPEND | O_CREAT);
    if (file < 0)
        return -1;
    if (append(file, &(struct record){*order, weight}) && lock(file, EXCLUSIVE_BYTE, F_WRLCK) &&
        fcntl(file, F_SETFL, 0) == 0) /* the compiler writes at positions of its own choice */
        return file;
    ls_backlog_close(file);
    return -1;
}

/* Strikes off all the records of the heaviest order. Returns false if none is left. */
static bool strike_heaviest(int backlog, struct ls_cache_key *order)
{
    struct record records[MAX_RECORDS], heaviest = {0};
    ssize_t size = pread(backlog, records, sizeof records, 0);
    size_t count = size < 0 ? 0 : (size_t)size / sizeof *records;
    for (size_t i = 0; i < count; i++)
        if (records[i].weight > heaviest.weight)
            heaviest = records[i];
    *order = heaviest.order;
    for (size_t i = 0; i < count && heaviest.weight != 0; i++)
        if (memcmp(&records[i].order, order, sizeof *order) == 0 &&
            pwrite(backlog, &(struct record){0}, sizeof *records, (off_t)(i * sizeof *records)) < 0)
            return false;
    return heaviest.weight != 0;
}

/* Returns false if a program has added a record meanwhile, and has left it to us. */
static bool give_up_claim(int backlog)
{
    bool is_emptied = ls_truncate(backlog, 0);
    lock(backlog, EXCLUSIVE_BYTE, F_UNLCK);
    return !is_emptied || lseek(backlog, 0, SEEK_END) <= 0 ||
           !lock(backlog, EXCLUSIVE_BYTE, F_WRLCK);
}

int ls_backlog_take(int backlog)
{
    do {
        for (struct ls_cache_key key; strike_heaviest(backlog, &key);) {
            int order = ls_cache_open(&key, O_RDWR);
            if (order >= 0 && ls_cache_is_order(order) && !ls_order_is_busy(order) &&
                !ls_order_is_hopeless(order))
                return order;
            if (order >= 0)
                close(order);
        }
    } while (!give_up_claim(backlog));
    return -1;
}

void ls_backlog_close(int backlog)
{
    lock(backlog, EXCLUSIVE_BYTE, F_UNLCK);
    close(backlog);
}
