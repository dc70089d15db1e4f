/* The certificate that a server makes for itself, in tls/ of its data folder. */
#pragma once

#include "web/certificate.h"

/*
 * Loads it, after issuing it anew if it is missing, near its end, or not for all of `hosts` (as in
 * URLs). The key is made only once, so that pins hold.
 */
struct error *self_signed_load(const char *data_folder, const struct text_list *hosts,
			       struct certificate *out);
