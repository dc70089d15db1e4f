#include "agent/waiting/stack_reading.h"

#include <string.h>

#include "core/base/text.h"

enum {
	/* Libraries wrap a futex deeply, but not this deeply. */
	USER_FRAME_LIMIT = 32,
	/* The C library's function for a call is among the innermost. */
	WRAPPER_DEPTH = 4,
};

/* The call whose name follows one of the prefixes. */
static int32_t call_after(const char *function, const char *const *prefixes)
{
	function += strspn(function, "_");
	for (; *prefixes; prefixes++) {
		int32_t number = text_starts_with(function, *prefixes)
					 ? system_call_number(function + strlen(*prefixes))
					 : SYSCALL_UNKNOWN;

		if (number != SYSCALL_UNKNOWN)
			return number;
	}
	return SYSCALL_UNKNOWN;
}

/* An entry function that ends in a jump leaves no frame, but what it jumps to has a like name. */
static void read_kernel_frame(struct stack_reading *reading, const char *function)
{
	static const char *const entries[] = {"x64_sys_", "arm64_sys_", "se_sys_", NULL};
	static const char *const helpers[] = {"do_sys_", "ksys_", "sys_", "do_", NULL};
	enum kernel_hint hint = kernel_hint_of(function);
	int32_t entered = call_after(function, entries);
	int32_t helped = call_after(function, helpers);

	if (hint > reading->hint)
		reading->hint = hint;
	if (entered != SYSCALL_UNKNOWN)
		reading->kernel_syscall = entered;
	if (helped != SYSCALL_UNKNOWN)
		reading->likely_syscall = helped;
}

static int32_t call_of_wrapper(const struct named_frame *frames, size_t count)
{
	static const char *const prefixes[] = {"", "libc_", "GI___libc_", "GI___", "GI_", NULL};
	int32_t number = SYSCALL_UNKNOWN;

	for (size_t i = 0; i < count && i < WRAPPER_DEPTH && number == SYSCALL_UNKNOWN; i++)
		number = call_after(frames[i].function, prefixes);
	return number;
}

struct stack_reading stack_reading_of(const struct profile *profile, uint32_t stack)
{
	struct stack_reading reading = {HINT_NONE, SYSCALL_UNKNOWN, SYSCALL_UNKNOWN};
	struct named_frame frames[USER_FRAME_LIMIT];
	size_t count = 0;

	for (; stack != NO_INDEX && count < USER_FRAME_LIMIT;
	     stack = profile->stacks.items[stack].parent) {
		const struct location *location =
			&profile->locations.items[profile->stacks.items[stack].location];
		const struct module *module = &profile->modules.items[location->module];

		for (uint32_t frame = location->frame;
		     frame != NO_INDEX && count < USER_FRAME_LIMIT;
		     frame = profile->frames.items[frame].caller) {
			uint32_t function = profile->frames.items[frame].function;
			const char *name =
				profile_string(profile, profile->functions.items[function].name);

			if (module->kind == MODULE_KERNEL)
				read_kernel_frame(&reading, name);
			else
				frames[count++] = (struct named_frame){
					name, profile_string(profile, module->name),
					module->kind == MODULE_JIT};
		}
	}
	if (reading.likely_syscall == SYSCALL_UNKNOWN)
		reading.likely_syscall = call_of_wrapper(frames, count);
	reading.futex = futex_purpose_of(frames, count);
	return reading;
}
