#include "agent/recorder/warm_up.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>

static void *read_kernel_symbols(void *symbols)
{
	kernel_symbols_read_all(symbols);
	return NULL;
}

static void open_c_library(struct naming_context *context)
{
	AUTO_JSON json_t *warnings = json_array();
	Dl_info library;

	/* That text lies in the C library itself, where a function's address may be a stub's. */
	if (context->debuginfod || !dladdr(gnu_get_libc_version(), &library))
		return;

	AUTO_FREE char *path = realpath(library.dli_fname, NULL);
	struct elf_file *file = path ? elf_file_open_path(path) : NULL;

	if (!file)
		return;
	context->c_library = symbolizer_create(file, (struct binary_place){path, NULL},
					       context->debug_search, NULL, warnings);
	/* They are given only if the program uses the library, which is then opened again. */
	if (json_array_size(warnings) > 0)
		symbolizer_destroy(TAKE(context->c_library));
}

void warm_up_naming(struct naming_context *context, struct kernel_symbols *kernel_symbols)
{
	pthread_t reader;
	bool is_reading = pthread_create(&reader, NULL, read_kernel_symbols, kernel_symbols) == 0;

	open_c_library(context);
	if (is_reading)
		pthread_join(reader, NULL);
}
