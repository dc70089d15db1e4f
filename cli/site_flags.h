/* The flags of `serve` that say how the server is reached. */
#pragma once

#include "cli/flags.h"
#include "web/site.h"

enum {
	SITE_FLAG_COUNT = 7
};

struct site_flags {
	struct flag table[SITE_FLAG_COUNT + 1]; /* for a usage; it points into this struct */
	struct site_settings settings;		/* whole after site_flags_finish() */
	const char *tls;
	const char *behind_proxy;
	struct text_list paths;
};

void site_flags_init(struct site_flags *flags);
void site_flags_deinit(struct site_flags *flags);
DEFINE_AUTO_DEINIT(site_flags)

/* After the flags were parsed. */
struct error *site_flags_finish(struct site_flags *flags, const struct usage *usage);
