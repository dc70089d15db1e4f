/* Readable names for C++ and Rust symbols. */
#pragma once

struct function_name {
	char *name;	 /* without parameters or return type */
	char *signature; /* with them; NULL if that adds nothing */
};

/* A symbol that is not mangled is its own name. A version is dropped, and "@plt" is kept. */
struct function_name function_name_from_symbol(const char *symbol);
void function_name_deinit(struct function_name *name);
