/* Whether a memory analysis is worth offering. */
#pragma once

#include "core/findings/survey.h"

/* The share of the CPU time that lies on a few loads and stores in the user's own code. */
double memory_instruction_share(const struct survey *survey);
