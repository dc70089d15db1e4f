#include "agent/binary/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum {
	/* The demangler keeps about 100 bytes on the stack for each byte of a symbol. */
	SYMBOL_LIMIT_BYTES = 16 * 1024,
	/* Back-references let a short symbol stand for an enormous name. */
	NAME_LIMIT_BYTES = 256 * 1024,
};

struct output {
	struct buffer text;
	jmp_buf overflow;
};

/* The callback interface allocates nothing, so jumping out of it is safe. */
static void append(const char *piece, size_t size, void *context)
{
	struct output *output = context;

	if (output->text.size + size > NAME_LIMIT_BYTES)
		longjmp(output->overflow, 1);
	buffer_append(&output->text, piece, size);
}

static bool run_demanglers(const char *symbol, int options, struct output *output)
{
	if (setjmp(output->overflow))
		return false;
	/* Rust's older symbols are valid C++ ones too, so Rust is tried first. */
	if (rust_demangle_callback(symbol, options, append, output))
		return true;
	buffer_set_size(&output->text, 0);
	/* Without this option, symbols of over 1,024 bytes are refused. */
	return cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, append, output);
}

static char *demangle(const char *symbol, int options, const char *suffix)
{
	struct output output = {0};

	if (!run_demanglers(symbol, options, &output)) {
		buffer_deinit(&output.text);
		return NULL;
	}
	buffer_append_text(&output.text, suffix);
	return buffer_take(&output.text);
}

struct function_name function_name_from_symbol(const char *symbol)
{
	const char *suffix = text_ends_with(symbol, "@plt") ? "@plt" : "";
	/* Go has "@" in package paths, and dots where ELF's versioned names have none before it. */
	size_t length =
		symbol[strcspn(symbol, "@./")] == '@' ? strcspn(symbol, "@") : strlen(symbol);
	AUTO_FREE char *plain = memory_copy(symbol, length);
	struct function_name result = {0};
	bool is_mangled = text_starts_with(plain, "_Z") || text_starts_with(plain, "_R");

	if (is_mangled && length <= SYMBOL_LIMIT_BYTES)
		result.name = demangle(plain, DMGL_ANSI, suffix);
	if (!result.name)
		return (struct function_name){.name = suffix[0] ? text_copy(symbol) : TAKE(plain)};
	result.signature = demangle(plain, DMGL_ANSI | DMGL_PARAMS, suffix);
	if (text_equals(result.signature, result.name))
		text_replace(&result.signature, NULL);
	return result;
}

void function_name_deinit(struct function_name *name)
{
	text_replace(&name->name, NULL);
	text_replace(&name->signature, NULL);
}
