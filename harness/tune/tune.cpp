#include "harness/tune/tune.h"
