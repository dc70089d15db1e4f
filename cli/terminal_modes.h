/* Puts the terminal back as it was, after a program that had no chance to. */
#pragma once

#include <stdbool.h>
#include <termios.h>

struct terminal_modes {
	bool is_saved;
	struct termios modes;
};

/* Saves nothing in the background, or if output goes to a pipe: a pager may own the modes then. */
void terminal_modes_save(struct terminal_modes *saved);

/* Does nothing if the terminal has since gone to another job. */
void terminal_modes_restore(const struct terminal_modes *saved);
