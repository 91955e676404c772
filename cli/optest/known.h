/* Known differences: recorded cases whose results are wrong, and what is right instead. */
#ifndef OPTEST_KNOWN_H
#define OPTEST_KNOWN_H

#include "case.h"
#include "lines.h"

/* Appends the file's entries to the JSON list `entries`. False if it is damaged. */
bool known_load(const char *path, json_t *entries);

/* The entry for the case at `where`, or NULL. */
json_t *known_find(json_t *entries, place where);

/* Puts the entry's "replace" keys into the case's JSON. False if the entry is for another op. */
bool known_amend(json_t *entry, json_t *object, findings *damage);

/* If the entry has "derive", replaces the case's outputs with those of the call in float64. */
bool known_derive(json_t *entry, op_case *call, const nd_op *op, findings *list);

#endif
