/* The instruction sets that can be read. The choice is the run's, whatever this machine is. */
#pragma once

#include "core/base/buffer.h"
#include "core/disasm/memory_step.h"

/* Only x86-64 has more than one. */
enum syntax {
	SYNTAX_INTEL,
	SYNTAX_ATT,
	SYNTAX_COUNT
};

extern const char *const syntax_names[SYNTAX_COUNT];

struct architecture {
	const char *name;   /* as uname gives it */
	uint8_t unit_bytes; /* instructions start at multiples of this */
	bool has_syntaxes;

	/* Returns false if there is no valid instruction at `address`. */
	bool (*decode)(const struct code_view *code, uint64_t address, struct instruction *out);

	/* What a valid instruction does to the stack, leaving aside calls and returns. */
	struct stack_effect (*stack_effect)(const struct code_view *code, uint64_t address);

	struct memory_step (*memory_step)(const struct code_view *code, uint64_t address);

	/* A printer belongs to one thread. It is NULL if its library is not installed. */
	void *(*printer_create)(enum syntax syntax);
	void (*printer_destroy)(void *printer);

	/* Appends the text of what `decode` has accepted. Targets are absolute addresses. */
	void (*print)(void *printer, const struct code_view *instruction, struct buffer *out);
};

extern const struct architecture architecture_x86_64;
extern const struct architecture architecture_aarch64;

/* NULL for one that is not known, and for NULL. */
const struct architecture *architecture_find(const char *name);
