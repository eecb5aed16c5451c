/* pairtile doctor: tries an allocation and a folder before a long job does. */
#include "batch/cli/command.h"
#include "batch/cli/doctor/examination.h"
#include "batch/cli/launch.h"
#include "batch/console/console.h"
#include "core/team/mpi.h"

#include <stdio.h>

enum { EXIT_PROBLEMS = 1 };

/* Each line goes out at once, so that the last one shows where a broken system hangs. */
static void print_finding(void *self, pt_severity severity, const char *text) {
    pt_examination *examination = self;
    examination->problem_count += severity == PT_WARNING;
    if (examination->team->rank != 0) return;
    printf("%s%s\n", severity == PT_WARNING ? "PROBLEM: " : "", text);
    fflush(stdout);
}

static pt_status examine(const pt_arguments *arguments, pt_error *err) {
    static const char *const backends[] = {"auto", "cpu", "cuda", NULL};
    int backend = 0;
    PT_TRY(pt_option_choice(arguments, "--backend", backends, &backend, err));
    pt_log_set_level(PT_LOG_NOTHING);
    pt_mpi_team ranks;
    pt_examination examination = {.team = pt_mpi_team_create(MPI_COMM_WORLD, &ranks)};
    examination.monitor.callbacks = (pt_callbacks){.user = &examination, .message = print_finding};
    examination.host_count = examination.team->node->rank == 0;
    pt_team_reduce(examination.team, &examination.host_count, 1, PT_INT32, PT_SUM);

    pt_launch_check_world(&examination.monitor);
    pt_examine_ranks(&examination, backends[backend]);
    pt_examine_folder(&examination, arguments->operands[0] ? arguments->operands[0] : ".");
    pt_finding(&examination, "problems: %d", examination.problem_count);
    const bool has_problems = pt_team_any(examination.team, examination.problem_count);
    pt_mpi_team_destroy(&ranks);
    return has_problems ? (pt_status)EXIT_PROBLEMS : PT_OK;
}

const pt_command pt_doctor_command = {
    .name = "doctor",
    .operands = {"[FOLDER]"},
    .summary = "Check the ranks, their GPUs and an output folder before a long job",
    .details = "Start it with the srun or mpirun line of the job. FOLDER is where the job will\n"
               "write, by default the working folder. Each rank writes 64 MiB there, which is\n"
               "then removed. Each problem is printed with its cure, and the exit code is 1 if\n"
               "there is any.\n",
    .options = {{.name = "--backend", .value = "auto|cpu|cuda", .help = "The back end that the job will ask for"}},
    .starts_mpi = true,
    .perform = examine};
