#include "probes.h"

void from_other_file() {
    push(100);
    drain<4>();
}

/// For --gc-sections to drop.
void never_called() {
    push(1000);
}
