/* The host and every device can always reach SVM, so the commands that map, unmap and migrate it
 * need do nothing. On a GPU's queue they move its pages ahead of their use.
 *
 * Each of these adds such a move to a command, if `pointer` is in SVM that can move. The command's
 * data must have room for one struct ls_extent for each call. */
#pragma once

#include "driver/core/command.h"

void ls_svm_record_map(struct ls_command *command, cl_command_queue queue, const void *pointer,
                       size_t size);
void ls_svm_record_unmap(struct ls_command *command, cl_command_queue queue, const void *pointer);

/* A size of 0 stands for the whole allocation. */
void ls_svm_record_migrate(struct ls_command *command, cl_command_queue queue, const void *pointer,
                           size_t size, bool to_host);
