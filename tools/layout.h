/* layout.h - Where the libraries that belong to this program are, in a build tree or an installation.  */
#pragma once

/* The directory of the plugin and the software device.  */
const char *layout_private_directory (void);

/* The absolute path of library NAME, to be freed; NULL if it was not built.  */
char *layout_library (const char *name);

/* The directory of GCC's own plugin, to be freed; NULL if it is not installed.  */
char *layout_stock_plugin_directory (void);
