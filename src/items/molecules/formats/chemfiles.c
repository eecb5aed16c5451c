/* What the users of chemfiles share. */
#include "items/molecules/formats/chemfiles.h"

#include <math.h>
#include <threads.h>

static void ignore(const char *message) { (void)message; }
static void install(void) { chfl_set_warning_callback(ignore); }

void pt_chemfiles_silence(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, install);
}

double pt_chemfiles_element_mass(const char *symbol) {
    pt_chemfiles_silence();
    CHFL_ATOM *atom = chfl_atom(symbol);
    double mass = 0;
    chfl_atom_mass(atom, &mass);
    chfl_free(atom);
    return mass > 0 ? mass : NAN;
}
