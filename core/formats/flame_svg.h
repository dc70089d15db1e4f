/* A flame graph as a picture. It has no script, so it is safe to embed, and each frame has a tip.
 */
#pragma once

#include <stdio.h>

#include "core/query/query.h"

struct error *flame_svg_write(const struct profile *profile, const struct selection *selection,
			      const char *title, FILE *stream);
