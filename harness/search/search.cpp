#include "harness/search/search.h"
