/* Linked with --wrap=hr_team_size, so that jobs too small to gain from threads use them anyway. */
#include "core/context.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*) */
int __wrap_hr_team_size(const hr_context *ctx, double seconds) {
    (void)seconds;
    return hr_threads(ctx);
}
