/* pairtile plot: a result's matrix or map, as a PNG. */
#include "batch/cli/plot/plot.h"

#include "batch/cli/command.h"
#include "batch/cli/out_file.h"

#include <string.h>
#include <strings.h>

static pt_status check_arguments(const pt_plot_request *request, bool is_map, const char *out, pt_error *err) {
    const char *suffix = strrchr(basename(out), '.');
    if (suffix && strcasecmp(suffix, ".png") != 0)
        return pt_fail(err, PT_EUSAGE, "%s: a plot is a PNG picture; end its name in .png", out);
    if (!is_map && (request->color_by || request->test_items))
        return pt_fail(err, PT_EUSAGE, "--color and --test are for `map`, and not for a matrix");
    return PT_OK;
}

static pt_status plot(const pt_arguments *arguments, pt_error *err) {
    const char *path = arguments->operands[0], *what = arguments->operands[1], *out_path = arguments->operands[2];
    what += *what == '/';
    const bool is_map = !strcmp(what, "map");
    pt_result_file file = {0};
    pt_out_file out = {0};
    cairo_t *figure = NULL;
    const pt_plot_request request = {.file = &file,
                                     .name = basename(path),
                                     .color_by = pt_option_value(arguments, "--color"),
                                     .test_items = pt_option_value(arguments, "--test")};
    if (check_arguments(&request, is_map, out_path, err) || pt_result_file_open(path, &file, err)) goto done;
    if (!file.complete) pt_error_set(err, PT_EDATA, "%s: this result is partial; run its job again to finish it", path);
    if (err->status || pt_out_file_open(&out, out_path, path, err) ||
        pt_figure_create(is_map ? PT_LEGEND_ROOM : PT_COLOR_BAR_ROOM, &figure, err))
        goto done;
    if (!(is_map ? pt_plot_map(&request, figure, err) : pt_plot_matrix(&request, what, figure, err)))
        pt_figure_write(figure, out.stream, out.path, err);
done:
    pt_figure_destroy(figure);
    pt_result_file_close(&file);
    return pt_out_file_close(&out, err);
}

const pt_command pt_plot_command = {
    .name = "plot",
    .operands = {"FILE", "WHAT", "OUT.png"},
    .summary = "Draw a result's matrix or its map",
    .details = "WHAT is `map`, or a matrix: train, test, rmsd or best_permutation. A large\n"
               "matrix is averaged down, and a result that stores none is drawn from its\n"
               "preview. The RMSD from one reference frame is drawn as a time series. A map is\n"
               "coloured by the first of the choices below that it has.\n",
    .options = {{.name = "--color", .value = "BY", .help = "Colour a map by label, cluster, time, trajectory or none"},
                {.name = "--test", .help = "Draw a map's test items, over the training items in grey"}},
    .perform = plot};
