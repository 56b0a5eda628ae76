/* layout.h - Where the libraries that belong to this program are, in a build tree or an installation.  */
#pragma once

/* The software device as the driver beneath ROCr.  */
#define KMT_LIBRARY "kmt/libhsakmt.so.1"

/* The directory of the plugin and the software device.  */
const char *layout_private_directory (void);

/* The absolute path of library NAME, to be freed; NULL if it was not built.  */
char *layout_library (const char *name);

/* The same, but ends the program, saying that PURPOSE needs it.  */
char *layout_require_library (const char *name, const char *purpose);

/* The directory of GCC's own plugin, to be freed; NULL if it is not installed.  */
char *layout_stock_plugin_directory (void);
