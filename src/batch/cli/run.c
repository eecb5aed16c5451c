/* pairtile run: the flags of pt_run(). */
#include "batch/cli/command.h"
#include "batch/cli/launch.h"
#include "batch/console/console.h"
#include "pairtile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two parts are refused, as people read "1:30" both as Slurm's minutes and as a clock's hours. */
static pt_status parse_time_limit(const char *text, double *limit_s, pt_error *err) {
    int parts = 0;
    bool valid = true;
    for (const char *part = text; valid && part; parts++) {
        char *end;
        const double value = strtod(part, &end);
        valid = end > part && end == part + strspn(part, "0123456789.") && (!*end || *end == ':');
        *limit_s = *limit_s * 60 + value;
        part = *end ? end + 1 : NULL;
    }
    if (valid && (parts == 1 || parts == 3) && *limit_s > 0 && isfinite(*limit_s)) return PT_OK;
    if (valid && parts == 2)
        return pt_fail(
            err, PT_EUSAGE,
            "--time-limit is \"%s\"; write it as HH:MM:SS: 0:%s if it starts with minutes, or %s:00 if with hours",
            text, text, text);
    return pt_fail(err, PT_EUSAGE, "--time-limit is \"%s\"; it must be seconds or HH:MM:SS, and more than 0", text);
}

static pt_status run(const pt_arguments *arguments, pt_error *err) {
    pt_run_options options = {.output = pt_option_value(arguments, "--output"),
                              .overwrite = pt_option_value(arguments, "--overwrite"),
                              .dry_run = pt_option_value(arguments, "--dry-run"),
                              .quiet = pt_option_value(arguments, "--quiet")};
    options.sets = pt_option_values(arguments, "--set", &options.set_count);
    const char *limit = pt_option_value(arguments, "--time-limit");
    if (limit && parse_time_limit(limit, &options.time_limit_s, err)) return err->status;
    pt_launch_check_world(&pt_console);
    return pt_run(MPI_COMM_WORLD, arguments->operands[0], &options, err);
}

const pt_command pt_run_command = {
    .name = "run",
    .operands = {"JOB.json"},
    .summary = "Compute a job's matrices and analyses, or resume it",
    .details = "Start it under mpirun or srun for more than one rank. The result takes its name\n"
               "when it is complete, and is OUTPUT.partial until then. SIGUSR1, SIGTERM and\n"
               "SIGINT stop it with exit code 75, and the same command then resumes it.\n"
               "`pairtile schema --markdown` lists the keys of a job file.\n",
    .options = {{.name = "--output", .value = "FILE", .help = "Write the result here, whatever the job says"},
                {.name = "--set",
                 .value = "KEY=VALUE",
                 .help = "Replace a key, as in neighbors.k=20. VALUE is JSON, or else a string",
                 .repeats = true},
                {.name = "--dry-run", .help = "Check the job and its inputs' shapes, and print its size"},
                {.name = "--overwrite", .help = "Replace an earlier result, once the new one is complete"},
                {.name = "--time-limit", .value = "[HH:MM:]SS", .help = "Stop in good order after this long"},
                {.name = "--quiet", .help = "Print only warnings and errors"}},
    .starts_mpi = true,
    .perform = run};
