#include "fork.h"

#include <stdatomic.h>
#include <unistd.h>

bool tenred_onnxruntime_own_the_driver() {
    static _Atomic pid_t owner;
    pid_t earlier = 0, self = getpid();
    return atomic_compare_exchange_strong(&owner, &earlier, self) || earlier == self;
}
