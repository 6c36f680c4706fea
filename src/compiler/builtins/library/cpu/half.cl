/* The CPU has no arithmetic in `half`. */
#include "half_fma.h"
