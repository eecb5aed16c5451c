/* What pairtile.h and pairtile/core.h share: errors, and the version. */
#ifndef PAIRTILE_STATUS_H
#define PAIRTILE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PT_API __attribute__((visibility("default")))

/* The values are the program's exit codes, which follow sysexits.h. */
typedef enum {
    PT_OK = 0,
    PT_EUSAGE = 64,       /* a bad argument */
    PT_EDATA = 65,        /* bad data in an input */
    PT_ENOINPUT = 66,     /* an input is missing */
    PT_EUNAVAILABLE = 69, /* the back end cannot be used */
    PT_ENOMEM = 71,       /* out of memory, or past a budget */
    PT_ECREATE = 73,      /* the output cannot be created */
    PT_EIO = 74,          /* a read or a write failed */
    PT_STOPPED = 75,      /* stopped in good order: run the job again to resume it */
    PT_EJOB = 78          /* a bad job file */
} pt_status;

/* Start it as {0}. A call that fails fills it in and returns its status. */
typedef struct {
    pt_status status;
    char message[1024];
} pt_error;

/* The library's version, as "MAJOR.MINOR.PATCH". */
PT_API const char *pt_version(void);

#ifdef __cplusplus
}
#endif

#endif
