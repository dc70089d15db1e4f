/* What a node says of itself; see `about` in docs/agent-protocol.md. */
#pragma once

#include "core/base/json.h"

/* A copy with only the known members, each of its type or else null, and of a bounded size. */
json_t *node_about_read(const json_t *untrusted);
