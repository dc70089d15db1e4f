#include "agent/recorder/code_notes.h"

#include <inttypes.h>

#include "agent/binary/demangle.h"

/* A function's worth is its samples, and this part of those in what it calls. */
#define WORTH_OF_CALLS 0.1

/* The least worth that earns notes, as a share of the run and in samples. */
#define LIVE_SHARE 0.02
#define LIVE_SAMPLES 20
#define FINAL_SHARE 0.002
#define FINAL_SAMPLES 2

enum {
	BYTES_PER_SAMPLE = 4096,
	/* This much of a module that is not the system's is described however few its samples. */
	ALLOWANCE_BYTES = 32 * 1024,
};

typedef VECTOR(struct symbol) symbol_vector;

/* With the compiler's suffix, which tells the parts and clones of a function apart. */
static char *label_text(const struct symbol *symbol, uint64_t elf_addr)
{
	struct function_name name = function_name_from_symbol(symbol->name);
	const char *suffix = strchr(symbol->name, '.');
	struct buffer text = {0};

	buffer_append_text(&text, name.name);
	if (suffix && name.signature && !strchr(suffix, '$') && !text_ends_with(name.name, suffix))
		buffer_append_text(&text, suffix);
	if (elf_addr != symbol->start)
		buffer_format(&text, "+0x%" PRIx64, elf_addr - symbol->start);
	function_name_deinit(&name);
	return buffer_take(&text);
}

/* Returns the symbol at the address, if it has a name and the address had no label yet. */
static struct symbol add_label(struct code_notes *notes, uint64_t elf_addr)
{
	struct profile *profile = notes->code->profile;

	if (map_get(&notes->labelled, elf_addr) != NO_INDEX)
		return (struct symbol){0};
	map_put(&notes->labelled, elf_addr, 0);

	struct symbol symbol = symbolizer_function_at(notes->symbolizer, elf_addr);
	AUTO_FREE char *text = symbol.name ? label_text(&symbol, elf_addr) : NULL;

	if (text)
		VECTOR_PUSH(&profile->code_labels,
			    (struct code_label){notes->code->module, profile_intern(profile, text),
						elf_addr});
	return symbol;
}

/* Appends the cold parts that the function jumps to. */
static void describe(struct code_notes *notes, struct sampled_function *function,
		     symbol_vector *cold_parts)
{
	struct sampled_code *code = notes->code;
	const struct architecture *instructions = code->file->arch->instructions;
	AUTO_FREE uint8_t *bytes = elf_file_copy_code(code->file, function->start, function->size);
	const struct code_view view = {bytes, bytes ? function->size : 0, function->start};
	struct symbol symbol = symbolizer_function_at(notes->symbolizer, function->start);
	bool has_lines = symbolizer_names(notes->symbolizer) == NAMES_DEBUG;
	uint32_t last_frame = NO_INDEX;
	struct instruction found;

	function->is_described = true;
	sampled_code_keep(code, function);
	add_label(notes, function->start);
	for (uint64_t address = view.address; address - view.address < view.size;
	     address += found.size) {
		uint32_t frame = has_lines || last_frame == NO_INDEX
					 ? notes->frame_at(notes->context, address, &symbol)
					 : last_frame;

		if (frame != last_frame)
			VECTOR_PUSH(&code->profile->code_lines,
				    (struct code_line){code->module, frame, address});
		last_frame = frame;
		if (!instructions->decode(&view, address, &found))
			found = (struct instruction){instructions->unit_bytes};
		if (!found.target || found.target - view.address < view.size)
			continue;

		struct symbol target = add_label(notes, found.target);

		if (found.flow != FLOW_CALL && target.name && strstr(target.name, ".cold"))
			VECTOR_PUSH(cold_parts, target);
	}
}

static void describe_with_cold_parts(struct code_notes *notes, size_t index)
{
	struct sampled_code *code = notes->code;
	AUTO_VECTOR symbol_vector cold_parts = {0};

	describe(notes, &code->functions.items[index], &cold_parts);
	while (cold_parts.count) {
		struct symbol part = cold_parts.items[--cold_parts.count];
		uint32_t added = sampled_code_add(code, &part, part.start);

		if (added != NO_INDEX && !code->functions.items[added].is_described)
			describe(notes, &code->functions.items[added], &cold_parts);
	}
}

static bool has_earned_notes(const struct sampled_function *function, struct run_progress progress)
{
	double worth = function->samples + WORTH_OF_CALLS * function->samples_below;
	double share = progress.is_over ? FINAL_SHARE : LIVE_SHARE;

	return worth >= (progress.is_over ? FINAL_SAMPLES : LIVE_SAMPLES) &&
	       worth >= share * (double)progress.samples &&
	       worth * BYTES_PER_SAMPLE >= function->size;
}

void code_notes_update(struct code_notes *notes, struct run_progress progress)
{
	size_t allowance = progress.is_over && !notes->is_system ? ALLOWANCE_BYTES : 0;

	for (size_t i = 0; i < notes->code->functions.count; i++) {
		const struct sampled_function *function = &notes->code->functions.items[i];
		bool has_earned = has_earned_notes(function, progress);

		if (function->is_described || (!has_earned && function->size > allowance))
			continue;
		allowance -= has_earned ? 0 : function->size;
		describe_with_cold_parts(notes, i);
	}
}

void code_notes_deinit(struct code_notes *notes)
{
	map_deinit(&notes->labelled);
}
