/*
 * Time zones of the system's IANA database. The C library knows one zone for the whole process, so
 * this reads the files (RFC 8536) itself. Any thread may use a loaded zone.
 *
 * An instant is in Unix seconds. A wall time is what the zone's clocks show, counted likewise.
 */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/base/error.h"

struct time_zone;

/* Finds a name such as "Europe/Berlin", in any case. "UTC" needs no database. */
struct error *time_zone_load(const char *name, struct time_zone **out);

/* Reads the bytes of a zone's file. NULL gives a zone that keeps UTC. */
struct error *time_zone_parse(const char *name, const struct buffer *bytes, struct time_zone **out);

void time_zone_destroy(struct time_zone *zone);
DEFINE_AUTO_DESTROY(time_zone)

/* The name of this machine's zone, or "UTC" if it has none that loads. The caller frees it. */
char *time_zone_system_name(void);

/* As the database spells it. */
const char *time_zone_name(const struct time_zone *zone);

/* Seconds east of UTC at an instant. */
int64_t time_zone_offset_s(const struct time_zone *zone, int64_t instant);

/*
 * When the zone's clocks show `wall_time`. Of a time that they show twice, this is the first. One
 * that they skip comes as much later as they jumped: 02:30 is then 03:30.
 */
int64_t time_zone_instant(const struct time_zone *zone, int64_t wall_time);
