/* Text inside HTML and SVG. */
#pragma once

#include <stdio.h>

/* Any bytes stay text, in an element and in a quoted attribute. */
void markup_write_text(const char *text, FILE *stream);
