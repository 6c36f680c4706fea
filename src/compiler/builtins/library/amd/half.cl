/* The older of AMD's chips have no arithmetic in `half`. */
#include "half_fma.h"
