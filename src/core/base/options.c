/* Reading a caller's options. */
#include "core/base/options.h"

#include <string.h>

pt_status pt_options_copy(void *options, size_t bytes, const void *given, const char *name, pt_error *err) {
    memset(options, 0, bytes);
    if (!given) return PT_OK;
    size_t given_bytes;
    memcpy(&given_bytes, given, sizeof given_bytes);
    if (given_bytes <= sizeof given_bytes || given_bytes > bytes)
        return pt_fail(err, PT_EUSAGE, "the \"size\" of a %s is %zu; set it to sizeof(%s), which here is %zu", name,
                       given_bytes, name, bytes);
    memcpy(options, given, given_bytes);
    return PT_OK;
}

pt_status pt_option_real(double *value, const char *name, double preset, double least, double most, pt_error *err) {
    const double given = *value;
    *value = given == 0 ? preset : given == PT_ZERO ? 0 : given;
    if (*value >= least && *value <= most) return PT_OK;
    if (most >= 1e300)
        return pt_fail(err, PT_EUSAGE, "\"%s\" is %g; it must be finite and %s", name, given,
                       least > 0 ? "above 0" : "0 or more");
    return pt_fail(err, PT_EUSAGE, "\"%s\" is %.15g; it must be from %.15g to %.15g", name, given, least, most);
}

pt_status pt_option_integer(int64_t *value, const char *name, int64_t preset, int64_t least, int64_t most,
                            pt_error *err) {
    double real = (double)*value;
    PT_TRY(pt_option_real(&real, name, (double)preset, (double)least, (double)most, err));
    *value = (int64_t)real;
    return PT_OK;
}

pt_status pt_require(const void *argument, const char *name, pt_error *err) {
    return argument ? PT_OK : pt_fail(err, PT_EUSAGE, "\"%s\" is NULL; it is required", name);
}

pt_status pt_result_clear(void *output, const char *name, pt_error *err) {
    if (output) memset(output, 0, sizeof(void *));
    return pt_require(output, name, err);
}

pt_status pt_require_list(const pt_array *list, const char *name, int64_t length, pt_error *err) {
    PT_TRY(pt_require(list ? list->data : NULL, name, err));
    if ((unsigned)list->type <= PT_STRING && list->axes == 1 && list->shape[0] == length && !list->strides &&
        !list->on_gpu)
        return PT_OK;
    return pt_fail(err, PT_EUSAGE, "\"%s\" must be a list of %lld, in host memory and with no strides", name,
                   (long long)length);
}
