/* On the CPU, the branches on an image's format are shared by all lanes, and cost little. */
#include "no_common_texels.h"
