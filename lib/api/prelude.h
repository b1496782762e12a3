/* What most of the library's files include. GCC parses it once for all; see lib/rules.mk. */
#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"
#include "lib/object/call.h"
#include "lib/object/checks.h"
#include "lib/object/observer.h"
#include "lib/p2p/peer.h"
#include "lib/p2p/request.h"
#include "lib/process/runtime.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
