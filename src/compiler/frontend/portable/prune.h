#pragma once

#include "compiler/ir/pass.h"

extern const struct ls_pass ls_prune_pass;
