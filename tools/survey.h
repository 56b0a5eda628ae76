/* survey.h - Everything that gcn-info finds out, as one JSON object; its manual page describes the members.  Each
   form of output is a view of this.  */
#pragma once
#include <jansson.h>

/* PROGRAM may be NULL.  Exits if it cannot be read.  */
json_t *survey (const char *program);

void survey_print_tree (const json_t *survey);
void survey_print_list (const json_t *survey);
