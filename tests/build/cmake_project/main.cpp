#include <opweave/opweave.h>

#include <cstdio>

int main() {
    for (size_t i = 0; i < ow_operator_count(); i++)
        std::puts(ow_operator_name(ow_operator_at(i)));
    return ow_t(nullptr, nullptr) == OW_OK;
}
