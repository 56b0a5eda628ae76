/* explain.h - Add source lines and the table of present data to libgomp's fatal errors.  libgomp reports those by
   printing and calling exit, so an exit handler looks at who called it.  */
#pragma once

void explain_arm (void);
