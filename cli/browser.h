/* Opening a secret link in the user's browser. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/*
 * Any user can read a command line, so the browser is given the name of a private file that leads
 * on to the link.
 */
struct browser_page {
	char *folder;
	char *path;
};

/* Whether a browser that is started here would appear before the user. */
bool browser_is_at_hand(void);

/* Starts $BROWSER, or else xdg-open, and does not wait for it. `link` needs no escaping in HTML. */
struct error *browser_open(const char *link, struct browser_page *page);

/* Removes the file. */
void browser_page_deinit(struct browser_page *page);
DEFINE_AUTO_DEINIT(browser_page)
