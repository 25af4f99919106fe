/* The first step towards incidents: which points happened together, for one reason. */
#ifndef TRAWL_ANALYSIS_INCIDENT_EPISODES_H
#define TRAWL_ANALYSIS_INCIDENT_EPISODES_H

#include "analysis/cause.h"
#include "analysis/points.h"

struct member {
	struct point point;
	enum cause_class class;
	uint64_t key;    /* Of its cause. */
	string_id site;  /* That its cause blames. */
	size_t episode;  /* Equal for the members of one, and less than the count of members. */
	bool is_symptom; /* Another member of its episode is nearer to the cause. */
};

typedef ARRAY(struct member) member_array;

/* Reorders the members, and fills in all but their points. The time is that of a sort, and of a
 * cause for each. Returns false if cancelled. */
bool find_episodes(const struct point_context *context, member_array *members,
		   const struct progress *progress);

/* Whether it is a wait for a turn, after a wake or a spawn. */
static inline bool
point_is_delay(const struct point *point)
{
	return point->kind->place == PLACE_BEFORE;
}

/* Whether it kept its track for all of its range, and is no sum or estimate. */
static inline bool
point_is_stretch(const struct point *point)
{
	return point->kind->place == PLACE_THROUGHOUT && point->track && !point->place &&
	       point->value == point->range.end - point->range.start;
}

#endif
