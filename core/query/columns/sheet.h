/* The columns' values for groups of samples, such as a report's rows. All are of self costs. */
#pragma once

#include "core/query/columns/columns.h"

enum cell_state {
	CELL_EXACT,
	CELL_SAMPLED,
	CELL_ROUGH,
	CELL_WITHHELD,	/* it would rest on too few samples */
	CELL_UNDEFINED, /* as for a division by zero */
	CELL_STATE_COUNT
};

struct cell {
	double value;  /* NAN if it is withheld or undefined */
	double margin; /* what chance leaves open on either side, at 95% confidence */
	enum cell_state state;
};

struct sheet {
	struct columns columns;
	const struct weighing *weighing;
	bool minds_skid; /* its groups are so small that skid moves samples between them */
	struct amount totals[EVENT_COLUMN_LIMIT]; /* of the selection */

	/* Only a group with samples has a slot, which is an amount for each event. */
	struct map slots;
	VECTOR(struct amount) amounts;
};

/* Fills a zeroed sheet, which borrows the weighing. */
void sheet_init(struct sheet *sheet, const struct weighing *weighing);
void sheet_deinit(struct sheet *sheet);
DEFINE_AUTO_DEINIT(sheet)

/* A sample of this group counts only for the totals. */
#define NO_GROUP UINT64_MAX

typedef uint64_t sheet_grouper(const void *context, const struct sample *sample);

/* Adds up the samples that the weighing's selection takes. Call it once. */
void sheet_fill(struct sheet *sheet, sheet_grouper *group_of, const void *context);

/* Whether a shown event has samples in the group. */
bool sheet_has_group(const struct sheet *sheet, uint64_t group);

/* The group's amount of each event. */
const struct amount *sheet_amounts(const struct sheet *sheet, uint64_t group);

struct cell sheet_cell(const struct sheet *sheet, const struct amount *amounts, uint32_t column);

/* Sets "values" to the group's shown cells, unless the run has no columns. */
void sheet_set_values(json_t *json, const struct sheet *sheet, uint64_t group);

/* Describes every column, with its cell for the whole selection. */
json_t *sheet_columns_to_json(const struct sheet *sheet);
