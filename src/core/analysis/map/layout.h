/* From the landmarks' distances to their places on the map. */
#pragma once

#include "core/analysis/map/landmarks.h"

/* Sets `xy` and `scale`. */
pt_status pt_landmarks_lay_out(const pt_session *session, const pt_map_options *settings, pt_landmarks *landmarks,
                               pt_error *err);
