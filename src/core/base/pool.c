/* The one owner of a budget of memory. */
#include "core/base/pool.h"

#include "core/base/sizes.h"
#include "core/base/units.h"

void pt_pool_warn_if_short(pt_pool *pool, double bytes, const char *what, const pt_monitor *monitor) {
    if (pool->warned || pool->taken_bytes + bytes <= pool->budget_bytes + pool->grace_bytes) return;
    pool->warned = true;
    pt_tell(monitor, PT_WARNING, "with %s, this takes %s, which is more than \"%s\" allows (%s)", what,
            pt_show_bytes(pool->taken_bytes + bytes).text, pool->option, pt_show_bytes(pool->budget_bytes).text);
}

pt_status pt_pool_check(const pt_pool *pool, double bytes, const char *what, const char *fix, pt_error *err) {
    if (bytes <= pool->budget_bytes || bytes <= 64 * PT_MIB) return PT_OK;
    return pt_fail(err, PT_ENOMEM, "%s take %s, but \"%s\" is %s; %s or raise \"%s\"", what, pt_show_bytes(bytes).text,
                   pool->option, pt_show_bytes(pool->budget_bytes).text, fix, pool->option);
}
