/* libcurl brings in thirty libraries, which would slow every command. So it is loaded on use. */
#pragma once

#include <curl/curl.h>

#include "core/base/error.h"

#define CURL_FUNCTIONS(EACH)                                                                       \
	EACH(global_init)                                                                          \
	EACH(easy_init)                                                                            \
	EACH(easy_cleanup)                                                                         \
	EACH(easy_setopt)                                                                          \
	EACH(easy_pause)                                                                           \
	EACH(easy_getinfo)                                                                         \
	EACH(easy_strerror)                                                                        \
	EACH(multi_init)                                                                           \
	EACH(multi_cleanup)                                                                        \
	EACH(multi_add_handle)                                                                     \
	EACH(multi_remove_handle)                                                                  \
	EACH(multi_perform)                                                                        \
	EACH(multi_wait)                                                                           \
	EACH(multi_info_read)                                                                      \
	EACH(slist_append)                                                                         \
	EACH(slist_free_all)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define DECLARE_CURL_FUNCTION(name) __typeof__(curl_##name) *name;

struct curl_library {
	CURL_FUNCTIONS(DECLARE_CURL_FUNCTION)
};

/* The library stays loaded. The first call must not race with another. */
struct error *curl_library_load(struct curl_library *out);
