/* Which pairtile this is, besides pt_version(). */
#pragma once

/* The commit that was built, with "-dirty" if the source had been changed, or "unknown" outside a git checkout. */
const char *pt_revision(void);
