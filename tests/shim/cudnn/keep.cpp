/* Keeps the stand-in among a program's libraries, which is where dlopen then finds it by name. */
#include "tests/shim/cudnn/stand_in.h"

[[gnu::used]] static auto *const kept = shim::cudnn;
