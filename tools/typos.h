/* typos.h - Warn of environment variables that are nearly, but not quite, one of our settings.  */
#pragma once

void warn_of_typos (void);
