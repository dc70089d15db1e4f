#include "agent/remote/curl_library.h"

#include <dlfcn.h>

#define INSTALL_REMEDY "Install libcurl4 (Debian, Ubuntu) or libcurl (Fedora, RHEL)."

#define FIND_FUNCTION(name) out->name = find_function(library, "curl_" #name, &missing);

static void *find_function(void *library, const char *name, const char **missing)
{
	void *function = dlsym(library, name);

	if (!function)
		*missing = name;
	return function;
}

struct error *curl_library_load(struct curl_library *out)
{
	void *library = dlopen("libcurl.so.4", RTLD_LAZY);
	const char *missing = NULL;

	if (!library)
		library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
	if (!library)
		return error_create(ERROR_UNSUPPORTED, INSTALL_REMEDY,
				    "Talking to a server needs libcurl, which cannot be loaded");
	CURL_FUNCTIONS(FIND_FUNCTION)
	if (missing)
		return error_create(ERROR_UNSUPPORTED, INSTALL_REMEDY, "This libcurl lacks %s",
				    missing);
	if (out->global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return error_create(ERROR_FAILED, INSTALL_REMEDY, "libcurl cannot start");
	return NULL;
}
