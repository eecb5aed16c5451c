/* Which pairtile this is. The only file that is compiled again when the revision changes. */
#include "core/api/version.h"

#include "pairtile/status.h"
#include "pairtile_build.h"

const char *pt_version(void) { return PT_BUILD_VERSION; }
const char *pt_revision(void) { return PT_BUILD_REVISION; }
