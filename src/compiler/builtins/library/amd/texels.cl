/* On AMD's chips, the texture units write the common formats. */
#include "no_common_texels.h"
